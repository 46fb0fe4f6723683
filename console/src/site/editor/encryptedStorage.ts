/** Local storage is shared with the theme's scripts. They can neither read these values nor forge one. */
import { concatUint8Arrays } from "uint8array-extras"
import { storageKey } from "../../../../src/services/site/ConsolePage.ts"
import { keys } from "../keys.ts"

const ivBytes = 12

const cryptoKey = (): Promise<CryptoKey> =>
  crypto.subtle.importKey("raw", Uint8Array.fromHex(keys[storageKey] ?? ""), "AES-GCM", false, ["encrypt", "decrypt"])

/** The name is authenticated too, so that one document's edits cannot be passed off as another's. */
const cipherFor = (name: string, iv: Uint8Array<ArrayBuffer>): AesGcmParams => ({
  name: "AES-GCM",
  iv,
  additionalData: new TextEncoder().encode(name),
})

/** Gives what to store under `name`. */
export const encrypt = async (name: string, text: string): Promise<string> => {
  const iv = crypto.getRandomValues(new Uint8Array(ivBytes))
  const encrypted = await crypto.subtle.encrypt(cipherFor(name, iv), await cryptoKey(), new TextEncoder().encode(text))
  return concatUint8Arrays([iv, new Uint8Array(encrypted)]).toBase64()
}

/** Undefined unless this person's console stored a value under `name`. */
export const readEncrypted = async (name: string): Promise<string | undefined> => {
  try {
    const stored = Uint8Array.fromBase64(localStorage.getItem(name) ?? "")
    const cipher = cipherFor(name, stored.subarray(0, ivBytes))
    return new TextDecoder().decode(await crypto.subtle.decrypt(cipher, await cryptoKey(), stored.subarray(ivBytes)))
  } catch {
    return undefined
  }
}
