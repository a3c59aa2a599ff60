"""Word processor files: docx, doc and rtf."""
