export const site = { url: import.meta.env.PAWL_SITE_URL, preview: import.meta.env.PAWL_PREVIEW_TOKEN }
