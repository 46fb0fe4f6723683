/** The file may say where it was made, and that cannot be taken out. `message` completes "The file …". */
export class CannotClean extends Error {}

/** A subtitle longer than this is assumed to be data, and is blanked unread. */
export const maxSubtitleBytes = 64 * 1024

const spellings = [
  // 52.2034, 0.1234 and [latitude: 52.2034] [longitude: 0.1234]
  /\d[.,]\d{4}.{1,40}\d[.,]\d{4}/s,
  // 52°12'
  /\d\s?°\s?\d{1,2}(?:\.\d+)?\s?['′]/,
  // NMEA's 5212.20,N
  /\d{4}\.\d{1,8},[NS]\b/,
]

/** Drones and dashboard cameras write their position into subtitles. Those that people wrote are kept. */
export const hasCoordinates = (subtitle: Uint8Array): boolean => {
  const text = new TextDecoder().decode(subtitle)
  return spellings.some((spelling) => spelling.test(text))
}
