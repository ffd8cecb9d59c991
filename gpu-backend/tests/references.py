"""Each format as its authors describe it, written with nothing from the package."""

import math

import torch


def _share(model, ids, at, bad, good):
    with torch.no_grad():
        logits = model(torch.tensor([ids])).logits[0, at]
    return logits[[bad, good]].softmax(0)[1].item()


def _ids(tokenizer, text):
    return tokenizer.encode(text, add_special_tokens=False)


def _signs(tokenizer):
    return _ids(tokenizer, "-")[-1], _ids(tokenizer, "+")[-1]


def versaprm(model, tokenizer, question, steps):
    marker = " \n\n\n\n"
    ids = [tokenizer.bos_token_id, *_ids(tokenizer, question.strip().replace(marker, "") + " \n\n")]
    scores = []
    for step in steps:
        ids += _ids(tokenizer, step.strip().replace(marker, "") + marker)
        scores.append(_share(model, ids, -1, *_signs(tokenizer)))
    return scores


def versaprm_mmlu(model, tokenizer, question, steps):
    return versaprm(model, tokenizer, f"Question: {question}", steps)


def starter(model, tokenizer, question, steps):
    turns = [{"role": "user", "content": question}]
    text = tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
    digits = tokenizer.convert_tokens_to_ids(list("0123456789"))
    scores = []
    for number, step in enumerate(steps):
        start = len(_ids(tokenizer, text))
        text += ("\n\n" if number else "") + step
        ids = _ids(tokenizer, text)
        with torch.no_grad():
            logprobs = model(torch.tensor([ids])).logits[0].log_softmax(-1)
        surprise = sum(
            (logprobs[at - 1, digits].max() - logprobs[at - 1, ids[at]]).item()
            for at in range(start, len(ids))
            if ids[at] in digits
        )
        scores.append(1 / (1 + math.exp(-(2.50 - 0.857 * math.log(1 + surprise)))))
    return scores


def qwen(model, tokenizer, question, steps):
    ids = _ids(
        tokenizer,
        "<|im_start|>system\nPlease reason step by step, and put your final answer within "
        f"\\boxed{{}}.<|im_end|>\n<|im_start|>user\n{question}<|im_end|>\n<|im_start|>assistant\n"
        + "".join(step + "<extra_0>" for step in steps)
        + "<|im_end|><|endoftext|>",
    )
    ids = torch.tensor([ids])
    good = model.score(model.model(ids).last_hidden_state).softmax(-1)[..., 1]
    return good[ids == tokenizer.convert_tokens_to_ids("<extra_0>")].tolist()


def skywork(model, tokenizer, question, steps):
    ids, ends = _ids(tokenizer, tokenizer.bos_token + question + "\n"), []
    for step in steps:
        for line in step.split("\n"):
            ids += _ids(tokenizer, line) + _ids(tokenizer, "\n")
        ends.append(len(ids) - 1)
    hidden = model.model(torch.tensor([ids])).last_hidden_state
    return model.v_head.summary(hidden)[0, ends, 0].sigmoid().tolist()


def math_shepherd(model, tokenizer, question, steps):
    solution = "\n".join(f"Step {n}: {step} ки" for n, step in enumerate(steps, 1))
    ids = [tokenizer.bos_token_id, *_ids(tokenizer, f"{question} {solution}")]
    [tag] = _ids(tokenizer, "ки")
    good, bad = _ids(tokenizer, "+ -")
    return [_share(model, ids, at, bad, good) for at, token in enumerate(ids) if token == tag]


def rlhflow(model, tokenizer, question, steps):
    turns, scores = [], []
    for step in steps:
        turns.append({"role": "user", "content": step if turns else f"{question} {step}"})
        turns.append({"role": "assistant", "content": "+"})
        ids = _ids(tokenizer, tokenizer.apply_chat_template(turns, tokenize=False))
        scores.append(_share(model, ids, -3, *_signs(tokenizer)))
    return scores


def trl(model, tokenizer, question, steps, separator="\n"):
    ids, scores = [tokenizer.bos_token_id, *_ids(tokenizer, question)], []
    for step in steps:
        ids += _ids(tokenizer, step) + _ids(tokenizer, separator)
        scores.append(_share(model, ids, -1, 0, 1))
    return scores
