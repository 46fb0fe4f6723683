export class BudgetExceeded extends Error {
  override readonly name = "BudgetExceeded"
}

export interface Budget<Unit extends string> {
  /** Call before doing the work. Throws, and fails the run even if caught, when it would pass the bound. */
  spend(unit: Unit, amount?: number): void
  /** What may still be spent: a limit for a query. Infinity in a call from Vercel. */
  remaining(unit: Unit): number
}

export const makeBudget = <Unit extends string>(
  bounds: Partial<Record<Unit, number>>,
): Budget<Unit> & { exceeded(): BudgetExceeded | undefined } => {
  const spent = new Map<Unit, number>()
  const remaining = (unit: Unit) => (bounds[unit] ?? Infinity) - (spent.get(unit) ?? 0)
  let exceeded: BudgetExceeded | undefined
  return {
    remaining,
    exceeded: () => exceeded,
    spend: (unit, amount = 1) => {
      if (!(amount >= 0)) throw new RangeError(`Cannot spend ${amount} ${unit}`)
      if (amount > remaining(unit)) {
        exceeded = new BudgetExceeded(`${amount} more would pass the work budget of ${bounds[unit]} ${unit}`)
        throw exceeded
      }
      spent.set(unit, (spent.get(unit) ?? 0) + amount)
    },
  }
}
