/** The players that a page may show in a frame. */

/** A frame from any other host becomes a link. */
export const players: ReadonlyArray<string> = [
  "www.youtube.com",
  "youtube.com",
  "www.youtube-nocookie.com",
  "player.vimeo.com",
  "videopress.com",
  "video.wordpress.com",
  "open.spotify.com",
  "w.soundcloud.com",
  "bandcamp.com",
  "codepen.io",
  "www.openstreetmap.org",
]

/** The frame that WordPress and the generators put in place of a link to a film. */
export const playerFor = (url: string): string | undefined => {
  const youtube = /^https?:\/\/(?:(?:www\.)?youtube\.com\/watch\?v=|youtu\.be\/)([\w-]+)/.exec(url)?.[1]
  const vimeo = /^https?:\/\/vimeo\.com\/(\d+)$/.exec(url)?.[1]
  const source = youtube ? `www.youtube-nocookie.com/embed/${youtube}` : vimeo && `player.vimeo.com/video/${vimeo}`
  return source && `<iframe src="https://${source}" width="640" height="360" allowfullscreen></iframe>`
}
