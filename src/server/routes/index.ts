import type { Route } from '../middleware/route';
import { postChatCompletions } from './chat/completions';
import { getModels } from './chat/models';
import { cohereRoutes } from './cohere';
import { getExperiment, listExperiments, putExperiment } from './experiments';
import { getExport } from './export';
import { postFeedback } from './feedback';
import { deleteFit, getFits, postFit } from './fits';
import { getReplay } from './replay';
import { getRequest, getRequests } from './requests';
import { postRerank } from './rerank';
import { getResults } from './results';
import { getHealth, getReady, getScorers } from './status';
import { getStorage, postErasure } from './storage';
import { getSummary } from './summary';

export const ROUTES: Route[] = [
  postRerank,
  postFeedback,
  postChatCompletions,
  getModels,
  ...cohereRoutes,
  getScorers,
  getReady,
  getHealth,
  listExperiments,
  getExperiment,
  putExperiment,
  getResults,
  getSummary,
  getReplay,
  postFit,
  getFits,
  deleteFit,
  getExport,
  getStorage,
  getRequests,
  getRequest,
  postErasure,
];
