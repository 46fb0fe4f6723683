/** Where the site may send a request whose address someone else chose. */

export const isLoopback = (hostname: string): boolean => /^(?:localhost|127\.[\d.]+|\[::1\])$/.test(hostname)

/** An IP address, or a name of one label, may be on a private network. */
export const isPublicName = (hostname: string): boolean =>
  /\.[a-z][a-z0-9-]*\.?$/.test(hostname) && !/\.(?:localhost|local|internal)\.?$/.test(hostname)

/** HTTPS to a public name, or under `pawl dev` anything on loopback. */
export const isSecureAddress = ({ protocol, hostname }: URL, local: boolean): boolean =>
  local && isLoopback(hostname) ? /^https?:$/.test(protocol) : protocol === "https:" && isPublicName(hostname)
