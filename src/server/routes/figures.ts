import * as z from 'zod';

const Ratio = z.number().nullable();

export const Figures = z
  .object({
    requests: z.int(),
    failed_share: Ratio,
    degraded_share: Ratio,
    latency_ms: z
      .object({ mean: Ratio, p50: Ratio, p95: Ratio, p99: Ratio })
      .describe('Percentiles are read from a histogram.'),
    scorer_tokens: z.int(),
    generator_tokens: z.int().describe('Read and written, on the chat route.'),
    overruled: z
      .object({
        requests: z.int(),
        share: Ratio,
        graded: z.int(),
        rightly: z.int(),
        wrongly: z.int(),
      })
      .describe(
        'Where another answer had more votes than the one served, and which of the two was right.',
      ),
    graded: z.int(),
    accuracy: Ratio,
    rewarded: z.int(),
    mean_reward: Ratio,
  })
  .meta({ id: 'Figures' });
