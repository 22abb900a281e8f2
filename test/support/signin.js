// A site's side of sign-in.
import { SignJWT } from "jose";

/** Settings under which a server accepts what `sign` makes. */
export const signInEnv = { AUTH_JWT_SECRET: "a secret of the site, 32 bytes or more" };

/** Resolves to a token with these claims. Unless they say otherwise, it expires in an hour. */
export function sign(claims, key = Buffer.from(signInEnv.AUTH_JWT_SECRET), header = { alg: "HS256" }) {
  return new SignJWT({ exp: Math.floor(Date.now() / 1000) + 3600, ...claims }).setProtectedHeader(header).sign(key);
}
