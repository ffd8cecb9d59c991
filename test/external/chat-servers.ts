/** Starts real Ollama and llama.cpp servers on one small model, once for all of these tests. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { python, SMALL_MODEL } from '../support/python';

const COPY_MODEL = `
import shutil, sys, huggingface_hub
shutil.copytree(huggingface_hub.snapshot_download(sys.argv[1], allow_patterns=["model.safetensors", "*config.json", "tokenizer.json", "special_tokens_map.json"]), sys.argv[2])
`;

/** The template that Ollama picks for this model closes every turn. This one leaves a last reply open. */
const OPEN_TEMPLATE = `{{- range $i, $_ := .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if ne (len (slice $.Messages $i)) 1 }}<|im_end|>
{{ else if ne .Role "assistant" }}<|im_end|>
<|im_start|>assistant
{{ end }}{{ end }}`;

export default async function setUp(project) {
  const home = mkdtempSync(join(tmpdir(), 'stepvote-chat-'));
  const env = {
    ...process.env,
    HOME: home,
    OLLAMA_HOST: '127.0.0.1:0',
    OLLAMA_MODELS: `${home}/models`,
    OLLAMA_NO_CLOUD: '1',
  };

  await python(COPY_MODEL, SMALL_MODEL, `${home}/weights`);
  const ollama = await start('ollama', ['serve'], env, /Listening on ([\d.]+:\d+) /);
  env.OLLAMA_HOST = ollama.host;
  writeFileSync(
    `${home}/Modelfile`,
    'FROM ./weights\nPARAMETER num_ctx 2048\nPARAMETER num_thread 2\n',
  );
  await promisify(execFile)('ollama', ['create', 'smol'], { env, cwd: home });
  writeFileSync(`${home}/Modelfile`, `FROM smol\nTEMPLATE """${OPEN_TEMPLATE}"""\n`);
  await promisify(execFile)('ollama', ['create', 'smol-open'], { env, cwd: home });

  // llama.cpp reads the GGUF file that Ollama has just converted.
  const { layers } = JSON.parse(
    readFileSync(`${home}/models/manifests/registry.ollama.ai/library/smol/latest`, 'utf8'),
  );
  const blob = layers
    .find(({ mediaType }) => mediaType.endsWith('.model'))
    .digest.replace(':', '-');
  // conda-forge's build is four times as fast in float32, which loses nothing.
  const model = `${home}/smol.gguf`;
  await promisify(execFile)('llama-quantize', [`${home}/models/blobs/${blob}`, model, 'F32']);
  const args = [
    '-m',
    model,
    '--port',
    '0',
    '-np',
    '2',
    '-c',
    '8192',
    '-t',
    '2',
    '--chat-template-file',
    join(import.meta.dirname, 'with-tools.jinja'),
  ];
  const llama = await start('llama-server', args, env, /listening on http:\/\/([\d.]+:\d+)\s/);

  project.provide('chatServers', {
    'llama.cpp': `http://${llama.host}/v1`,
    Ollama: `http://${ollama.host}/v1`,
  });
  return async () => {
    await Promise.all([ollama.stop(), llama.stop()]);
    rmSync(home, { recursive: true });
  };
}

/** The server chooses its port and prints it. One chosen here could be taken before it is bound. */
async function start(command: string, args: string[], env: NodeJS.ProcessEnv, listening: RegExp) {
  const child = spawn(command, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  process.once('exit', () => child.kill());
  let output = '';
  const host = await new Promise<string>((resolve, reject) => {
    const fail = () => reject(new Error(`${command} did not start:\n${output}`));
    setTimeout(fail, 120_000).unref();
    child.once('error', reject).once('close', fail);
    child.stderr.on('data', (chunk) => {
      output += chunk;
      const found = listening.exec(output);
      if (found) resolve(found[1]);
    });
  });
  child.stderr.removeAllListeners('data').resume();
  return { host, stop: () => (child.kill(), once(child, 'exit')) };
}
