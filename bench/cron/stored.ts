/** The jobs that both schedulers are given to hold. */
const zones = ["UTC", "Europe/Berlin", "America/New_York", "Asia/Tokyo"]

/** Each has a schedule of its own, and none falls in the next three months. */
export const storedJob = (n: number) => {
  const [minutes, hours, days] = [60, 3600, 86_400].map((size) => Math.floor(n / size)) as [number, number, number]
  const month = ((new Date().getUTCMonth() + 5) % 12) + 1
  return {
    id: `job-${n}`,
    schedule: `${n % 60} ${minutes % 60} ${hours % 24} ${(days % 28) + 1} ${month} *`,
    timezone: zones[n % zones.length]!,
  }
}

/** PAWL_BENCH_SCALE=0.02 tries the large rows at a fiftieth of their size. */
export const scaled = (count: number): number => Math.round(count * Number(process.env.PAWL_BENCH_SCALE ?? 1))

/** Calls `work` with 1,000 stored jobs at a time, `clients` at once. */
export const inThousands = async (
  count: number,
  clients: number,
  work: (jobs: Array<ReturnType<typeof storedJob>>) => Promise<unknown>,
) => {
  let next = 0
  const client = async () => {
    while (next < count) {
      const from = next
      next += 1000
      await work(Array.from({ length: Math.min(1000, count - from) }, (_, n) => storedJob(from + n)))
    }
  }
  await Promise.all(Array.from({ length: clients }, client))
}
