// A real OpenID Connect provider on loopback: node server.js PORT REDIRECT_URI CLIENT_SECRET STATE_FILE
// The tests keep its people, and any answers to overrule, in STATE_FILE.
import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import Provider from "oidc-provider";

const [port, redirectUri, secret, stateFile] = process.argv.slice(2);
const state = () => JSON.parse(readFileSync(stateFile, "utf8"));
const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "deerflow", client_secret: secret, redirect_uris: [redirectUri] }],
  jwks: { keys: [key] },
  cookies: { keys: ["tests-only"] },
  pkce: { required: () => true },
  claims: {
    email: ["email", "email_verified"],
    profile: ["preferred_username", "given_name", "family_name", "groups", "realm_access"],
  },
  // Its own pages for development load fonts from the internet.
  features: { devInteractions: { enabled: false } },
  renderError: (context, error) => void (context.body = JSON.stringify(error)),
  findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ ...state().people[sub], sub }) }),
  async loadExistingGrant({ oidc }) {
    const grant = new provider.Grant({ clientId: oidc.client.clientId, accountId: oidc.session.accountId });
    grant.addOIDCScope("openid profile email");
    await grant.save();
    return grant;
  },
});

provider.use(async (context, next) => {
  if (!context.path.startsWith("/interaction/")) {
    await next();
    const overruled = state().overruled[context.path];
    if (overruled) context.body = typeof overruled === "string" ? overruled : { ...context.body, ...overruled };
  } else if ("subject" in context.query) {
    const { subject } = context.query;
    const result = subject ? { login: { accountId: subject } } : { error: "access_denied" };
    context.redirect(await provider.interactionResult(context.req, context.res, result));
  } else {
    context.body = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
      <form><label>Subject <input name="subject"></label><button>Continue</button></form>`;
  }
});

provider.listen(port, "127.0.0.1");
