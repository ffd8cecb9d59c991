/** What a caller can use, from the `tools`, `tool_choice` and `response_format` that it gave its model. */
import { StepvoteError } from '../lib/errors';
import { readJson } from '../text/json';
import { fieldsOf, isFields, listIn, NO_SUCH_TOOL, stringIn } from './parts';
import type { Reply } from './replies';

export interface DemandFields {
  tools?: unknown;
  tool_choice?: unknown;
  response_format?: unknown;
}

export interface Demands {
  /** The names that a call may have. Absent when the caller did not say. */
  tools?: ReadonlySet<string>;
  mustCall: boolean;
  /** What a reply with no call must be: a JSON object, or any JSON value. */
  json?: 'object' | 'value';
  /** Set where the caller is known to be an SDK, to which a call written as text is only text. */
  parsedCallsOnly?: boolean;
}

/** Where the SDKs keep a tool's name, or more tools, in a definition or in a choice of one. */
const HOLDERS = `function custom toolSpec systemTool tool tools allowed_tools functionDeclarations
  function_declarations allowedFunctionNames allowed_function_names`.split(/\s+/);

function namesIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (Array.isArray(value)) return value.flatMap(namesIn);
  if (!isFields(value)) return [];
  const name = stringIn(value.name ?? value.toolName);
  const inner = HOLDERS.flatMap((holder) => namesIn(value[holder]));
  if (value.type === 'namespace') return inner.map((tool) => `${name}.${tool}`);
  return name ? [name] : inner;
}

/** Entries of `tools` that have no name, and that never lead to a call for the caller to run. */
const HOSTED =
  /^(?:web_search|file_search|code_interpreter|image_generation|google_?search|url_?context|code_?execution|cachePoint)/i;

/** Undefined when some tool's name cannot be known, as with those of an MCP server. */
function offeredNames(tools: unknown): string[] | undefined {
  // The AI SDK keeps its tools in an object, by name.
  if (isFields(tools))
    return Array.isArray(tools.tools) ? offeredNames(tools.tools) : Object.keys(tools);
  if (!Array.isArray(tools)) return undefined;
  const names = tools.map(namesIn);
  const isHosted = (tool: unknown): boolean =>
    HOSTED.test(stringIn(fieldsOf(tool).type) || Object.keys(fieldsOf(tool)).join());
  return names.every((own, at) => own.length > 0 || isHosted(tools[at])) ? names.flat() : undefined;
}

/** Throws a `StepvoteError` for a tool that is an SDK's object with nothing left of it in JSON. */
export function readDemands({ tools, tool_choice, response_format }: DemandFields): Demands {
  const lost = listIn(tools).findIndex((tool) => fieldsOf(tool).type === 'not_implemented');
  if (lost >= 0) {
    const message = "is a LangChain tool, which has no name as JSON; send the tools' names";
    throw new StepvoteError('invalid_request', message, `tools[${lost}]`);
  }
  const { mode, chosen } = readChoice(tool_choice);
  const allowed = mode === 'none' ? [] : chosen.length > 0 ? chosen : offeredNames(tools);
  const format = stringIn(fieldsOf(response_format).type);
  return {
    tools: allowed && new Set(allowed),
    mustCall: /^(?:required|any|function|custom|tool)$/.test(mode),
    json: format === 'json_object' ? 'object' : format.startsWith('json') ? 'value' : undefined,
  };
}

/** OpenAI says `required`, Anthropic `{ type: 'any' }`, Bedrock `{ any: {} }` and Gemini `{ mode: 'ANY' }`. */
function readChoice(given: unknown): { mode: string; chosen: string[] } {
  if (!isFields(given)) return { mode: stringIn(given).toLowerCase(), chosen: [] };
  const choice = fieldsOf(given.functionCallingConfig ?? given.function_calling_config ?? given);
  const mode = fieldsOf(choice.allowed_tools).mode ?? choice.mode ?? choice.type;
  return { mode: stringIn(mode ?? Object.keys(choice)[0]).toLowerCase(), chosen: namesIn(choice) };
}

/** Why the caller could not use a reply, worded to follow "the reply". Undefined when it could. */
export function flawIn(
  { text, calls, usedTool }: Pick<Reply, 'text' | 'calls' | 'usedTool'>,
  { tools, mustCall, json }: Demands,
): string | undefined {
  for (const { name, flaw, builtIn } of calls) {
    if (flaw) return flaw;
    if (tools && !builtIn && !tools.has(name))
      return tools.size > 0 ? NO_SUCH_TOOL : 'calls a tool, where none may be called';
  }
  if (calls.length > 0) return undefined;
  if (mustCall && !usedTool) return 'makes no call, where tool_choice requires one';
  if (!json) return undefined;
  const isJson = readJson(text) !== undefined && (json === 'value' || text.startsWith('{'));
  return isJson ? undefined : 'is not the JSON that response_format requires';
}
