// The page of one's own chat.
import "./line.js";
import "./versions.js";
import "./transcript.js";
