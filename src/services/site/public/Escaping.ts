const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" }

/** Safe between tags and in a quoted attribute. */
export const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (char) => entities[char] ?? char)

// XML cannot hold these even as references, and one of them makes a whole feed unreadable.
const forbiddenInXml = /(?![\t\n\r])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu

export const escapeXml = (text: string): string => escapeHtml(text.replace(forbiddenInXml, ""))
