/** A strategy's name in reports, such as `wmv min`. Apart, so that the dashboard can import it alone. */
export function nameOf({
  aggregator,
  reducer,
}: {
  aggregator: string;
  reducer: string | null;
}): string {
  return reducer ? `${aggregator} ${reducer}` : aggregator;
}
