/** Photos that say where they were taken, made and read by libvips, which shares no code with Pawl. */
import sharp from "sharp"

export const place = "Covert Lane"

const xmp = `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" photoshop:City="${place}"/></rdf:RDF></x:xmpmeta>`

/** Stored 1200 by 800 and red on the left; with orientation 6 it is shown 800 by 1200 and red on top. */
export const photo = (format, orientation = 1, options = {}) =>
  sharp({ create: { width: 600, height: 800, channels: 3, background: "red" } })
    .extend({ right: 600, background: "blue" })
    .withMetadata({ orientation })
    .withExifMerge({ IFD3: { GPSLatitudeRef: "N", GPSLatitude: "52/1 12/1 1234/100", GPSMapDatum: place } })
    .withXmp(xmp)
    .toFormat(format, { ...(format === "avif" && { effort: 0 }), ...options })
    .toBuffer()

const latitudes = ["00000034000000010000000c00000001", "34000000010000000c00000001000000"]

export const namesThePlace = async (bytes) => {
  const { exif, xmp } = await sharp(bytes).metadata()
  return [bytes, exif ?? [], xmp ?? []]
    .map((part) => Buffer.from(part))
    .some((part) => part.includes(place) || latitudes.some((hex) => part.includes(hex, 0, "hex")))
}

/** The size and pixels as a browser shows them. */
export const shown = async (bytes) => {
  const { data, info } = await sharp(bytes, { autoOrient: true, animated: true })
    .raw()
    .toBuffer({ resolveWithObject: true })
  return { width: info.width, height: info.height, pixels: data }
}
