/** The chat route's way through the stages: as `/rerank`'s, with a search to write the candidates. */
import type { Services } from '.';
import { StepvoteError } from '../../lib/errors';
import type { RerankReply } from '../../ranking/reply';
import type { RerankRequest } from '../../ranking/request';
import { generate, type Generation, type Task } from '../../search/generate';
import { planSearch, type SearchInput } from '../../search/plan';
import type { RequestContext } from './context';
import type { Loggable } from './log-entry';
import { enrol, logWhenDone, replyTo } from './reranking';
import { textToStore } from './stored-text';

export type GenerationRequest = SearchInput['asked'] & Omit<RerankRequest, 'candidates'>;

export interface Completed extends Generation {
  reply: RerankReply;
}

/** Resolves once the request is known to be valid, while `completing` is still under way. */
export async function startGenerating(
  services: Services,
  context: RequestContext,
  task: Task,
  request: GenerationRequest,
): Promise<{ completing: Promise<Completed> }> {
  // A conversation that is already too long to store is refused before anything is paid for.
  if (request.store) textToStore({ ...request, candidates: [] });

  const { assignment: enrolled, fits } = await enrol(services, context, {
    ...request,
    generates: true,
  });
  const { inherited } = enrolled;
  const plan = planSearch({ asked: request, inherited, scorers: services.scorers, fits });
  // Where the strategy steers what is written, one pool cannot speak for other arms.
  const steers = plan.search !== 'sample' || request.min_confidence != null;
  const assignment = steers ? { ...enrolled, rivals: undefined } : enrolled;

  const generating = generate(task, plan, { caller: context.key, signal: context.signal }).then(
    (generation) => {
      const { search, generatorUsage } = generation;
      const generated = {
        generator: task.generator.name,
        search,
        generator_tokens: generatorUsage.tokens,
      };
      return { ...generation, request, assignment, generated, ...withText(request, generation) };
    },
  );
  logWhenDone(services, context, generating);
  return {
    completing: generating.then((generation) => ({
      ...generation,
      reply: replyTo(context, generation.decision, assignment, request.top_n),
    })),
  };
}

function withText(
  request: GenerationRequest,
  { decision, candidates }: Generation,
): Pick<Loggable, 'decision' | 'text'> {
  try {
    return { decision, text: request.store ? textToStore({ ...request, candidates }) : undefined };
  } catch (error) {
    // The candidates took the text past what the log can keep. That is refused, and logged too.
    if (!(error instanceof StepvoteError)) throw error;
    return { decision: { ...decision, error, confidence: null } };
  }
}
