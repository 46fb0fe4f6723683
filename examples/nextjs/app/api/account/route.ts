export const GET = (): Response => Response.json({ signedIn: true })
