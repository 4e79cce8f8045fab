"""Names from a language model: through a server on loopback, or pasted from an assistant."""

import io
import json
import re
import shutil
import socket
import subprocess
import threading
import time
import urllib.request
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import invented
import numpy as np
import pytest
import samples

import ladle
from ladle import LadleError
from ladle.errors import LadleWarning
from ladle.outline import chat

GOOD = {"park": "Parking a car", "waiting": "Long waits", "mri": "Scans", "tasty": "Soup and meals"}


@pytest.fixture
def lda():
    """Topic k is subject k, and the themes are single topics."""
    keywords = {word: [word] for word in GOOD}
    fitted = ladle.LDA(4, keywords=keywords, max_iter=60, random_state=0)
    fitted.fit(samples.comments(), vectors=np.eye(4)[np.arange(240) % 4])
    return fitted.rename(dict.fromkeys(range(4), "")).rename_themes({}, 4)


def topic_in(question):
    return [*GOOD].index(re.search(f"Words: .*?({'|'.join(GOOD)})", question)[1])


def well_named(question):
    return json.dumps({"name": [*GOOD.values()][topic_in(question)], "description": "They say so."})


@pytest.fixture
def serve(monkeypatch):
    """Starts a server. Its function gives a reply's content, or else a status or a whole body."""
    monkeypatch.delenv(chat.KEY, raising=False)
    servers = []

    def start(reply):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                asked.append((self.path, dict(self.headers), body))
                found = reply(body["messages"][0]["content"])
                if isinstance(found, str):
                    found = json.dumps({"choices": [{"message": {"content": found}}]}).encode()
                with suppress(OSError):
                    self.send_response(found if isinstance(found, int) else 200)
                    self.send_header("Location", "/elsewhere")
                    self.end_headers()
                    self.wfile.write(found if isinstance(found, bytes) else b"")

            def log_message(self, *_):
                pass

        asked = []
        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}", asked

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_a_server_names_all_but_what_was_typed(lda, serve, monkeypatch, tmp_path):
    address, asked = serve(
        lambda question: f"<think>{{}}</think>```json\n{well_named(question)}```"
    )
    monkeypatch.setenv(chat.KEY, "secret-key")
    monkeypatch.setenv("http_proxy", serve(lambda _: 500)[0])
    table = lda.rename({1: "Mine"}).suggest_names(address, "tiny")
    assert table.name.tolist() == ["Parking a car", "Mine", "Scans", "Soup and meals"]
    assert table.source.tolist() == ["language model", "typed", *["language model"] * 2]
    path, headers, body = asked[0]
    assert len(asked) == 3 and path == "/v1/chat/completions" and body["model"] == "tiny"
    assert headers["Authorization"] == "Bearer secret-key"
    question = body["messages"][0]["content"]
    assert len(question) < 1500 and question.count("Example: ") == 4 and "Mine" in question
    lda.resume(5).save(tmp_path / "m.ladle")
    with zipfile.ZipFile(tmp_path / "m.ladle") as file:
        assert not any(b"secret" in file.read(name) for name in file.namelist())
    ladle.load(tmp_path / "m.ladle").report(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert all(text in page for text in ["Parking a car", "They say so.", "language model tiny"])


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("", "malformed"),
        ("A fine name", "malformed"),
        ('{"name": "Cut off', "malformed"),
        ('{"name": ["Scans"]}', "malformed"),
        (b"<html>", "malformed"),
        (b"[" * 100_000, "malformed"),
        ('{"name": " ... "}', "blank"),
        (json.dumps({"name": "long " * 30}), "too long"),
        ('{"name": "parking A  car"}', "another has that name"),
        (None, "late"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_reply_keeps_the_old_name_and_says_so(lda, serve, reply, said):
    ended = threading.Event()

    def answer(question):
        if topic_in(question) != 2:
            return well_named(question)
        return str(ended.wait(60)) if reply is None else reply

    before = lda.topics().name[2]
    with pytest.warns(LadleWarning, match=f"keep their names. Topic 2: .*{said}"):
        table = lda.suggest_names(serve(answer)[0], "tiny", timeout=3 if reply is None else 60)
    ended.set()
    assert table.name.tolist() == ["Parking a car", "Long waits", before, "Soup and meals"]


def test_a_reply_is_only_text_and_a_poor_fit_is_marked(lda, serve):
    wrong = ["<b>Zebra\x1b[31m\u202e</b>", "Parking", "MRI", "Food"]
    address, _ = serve(lambda question: json.dumps({"name": wrong[topic_in(question)]}))
    table = lda.rename({3: "Tasty"}).suggest_names(address, "tiny")
    assert table.name[0] == "<b>Zebra[31m</b>" and table.poor_fit.tolist() == [
        True,
        True,
        False,
        False,
    ]


def test_a_server_that_fails_midway_loses_no_name(lda, serve):
    address, _ = serve(lambda question: 500 if topic_in(question) > 1 else well_named(question))
    with pytest.warns(LadleWarning, match="Topic 2, Topic 3: .* status 500"):
        assert lda.suggest_names(address, "tiny").name[1] == "Long waits"


def test_a_server_that_refuses_the_schema_is_asked_without_it(lda, serve):
    address, asked = serve(lambda q: 400 if "response_format" in asked[-1][2] else well_named(q))
    assert lda.suggest_names(f"{address}/v1/", "tiny").name.tolist() == [*GOOD.values()]


@pytest.mark.parametrize(("status", "said"), [(401, chat.KEY), (404, "model's name"), (302, "302")])
def test_a_refusal_is_one_error_and_is_not_followed(lda, serve, status, said):
    address, asked = serve(lambda _: status)
    with pytest.raises(LadleError, match=said):
        lda.suggest_names(address, "tiny")
    assert len(asked) == 1


@pytest.mark.parametrize("address", ["file:///a", "http://me:key@localhost", "http://", "a b", 3])
def test_only_a_plain_web_address_is_taken(address):
    with pytest.raises(LadleError, match="must be an address"):
        chat.Server(address, "tiny")


def test_only_loopback_is_this_machine_and_a_key_needs_https(monkeypatch):
    monkeypatch.delenv(chat.KEY, raising=False)
    hosts = "localhost:11434", "[::1]", "127.0.0.1", "localhost.invalid", "127.0.0.1.invalid"
    assert [chat.Server(host, "tiny").is_local for host in hosts] == [True] * 3 + [False] * 2
    monkeypatch.setenv(chat.KEY, "secret")
    with pytest.raises(LadleError, match="unencrypted"):
        chat.Server("http://server.invalid", "tiny")


def test_nothing_goes_to_another_machine_unasked(lda, serve, here, monkeypatch):
    address, asked = serve(well_named)
    monkeypatch.setattr(chat, "_endpoint", lambda given: (given, False))
    monkeypatch.setenv("no_proxy", "*")
    with pytest.raises(LadleError, match=f"{address} is another machine"):
        lda.suggest_names(address, "tiny")
    lda.save("m.ladle")
    line = f"name m.ladle --server {address} --model tiny"
    monkeypatch.setattr("sys.stdin", typed := io.StringIO("no\nyes\n"))
    said = here(line, 2).err
    assert "Example: " in said and address in said and "--send" in said
    typed.isatty = lambda: True
    assert "Nothing was sent" in here(line, 2).err and not asked
    assert "Long waits" in here(line).out
    assert "Long waits" in here(f"{line} --send --timeout 50").out and len(asked) == 8


def test_a_pasted_reply_names_topics_and_themes(lda, here):
    lda.rename_themes({}, 3).save("m.ladle")
    here("name m.ladle --prompt question.txt")
    ids = re.findall("^id: (.*)", Path("question.txt").read_text("utf-8"), re.MULTILINE)
    objects = [{"id": id, "name": f"名称{n}", "description": "a {b}"} for n, id in enumerate(ids)]
    reply = f"Here you are:\n{json.dumps({'groups': objects[1:]}, indent=1)}\nAnything else?"
    Path("reply.txt").write_text(reply, "utf-16")
    assert "Topic 0: it has no reply" in here("name m.ladle --answer reply.txt").err
    named = ladle.load("m.ladle")
    assert named.topics().name[1] == "名称1" and "名称4" in set(named.themes().name)
    listed = json.loads(here("topics m.ladle --json").out)[1]
    assert listed["description"] == "a {b}" and listed["quotes"] == named.quotes(1).to_dict(
        "records"
    )
    with pytest.raises(LadleError, match="names none of this model's topics"):
        invented.fit(samples.texts(), 4).suggest_names(answer=reply)


def write_gguf(folder, path):
    """Write a model of Llama's form as llama.cpp reads it."""
    import gguf
    from safetensors.torch import load_file

    config, tokenizer, chatting = (
        json.loads((folder / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    file = gguf.GGUFWriter(path, "llama")
    file.add_block_count(config["num_hidden_layers"])
    file.add_context_length(config["max_position_embeddings"])
    file.add_embedding_length(config["hidden_size"])
    file.add_feed_forward_length(config["intermediate_size"])
    file.add_head_count(config["num_attention_heads"])
    file.add_head_count_kv(config["num_key_value_heads"])
    file.add_layer_norm_rms_eps(config["rms_norm_eps"])
    file.add_rope_freq_base(float(config["rope_theta"]))
    vocabulary, special = tokenizer["model"]["vocab"], {t["id"] for t in tokenizer["added_tokens"]}
    file.add_tokenizer_model("gpt2")
    file.add_tokenizer_pre("smollm")
    file.add_token_list(sorted(vocabulary, key=vocabulary.get))
    file.add_token_types([3 if id in special else 1 for id in range(len(vocabulary))])
    file.add_token_merges(tokenizer["model"]["merges"])
    file.add_eos_token_id(config["eos_token_id"])
    file.add_chat_template(chatting["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, tensor in load_file(folder / "model.safetensors").items():
        table = tensor.float().numpy()
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbouring dimensions
            table = table.reshape(-1, 2, half, table.shape[1]).swapaxes(1, 2).reshape(table.shape)
        kind = np.float16 if table.ndim > 1 else np.float32
        file.add_tensor(names.get_name(name, [".weight"]), table.astype(kind))
    file.write_header_to_file()
    file.write_kv_data_to_file()
    file.write_tensors_to_file()
    file.close()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("llama-server"), reason="llama.cpp is not on the PATH")
@pytest.mark.filterwarnings(  # the one fault that even a well-formed reply can have
    "ignore:These keep their names. [Topic 0-3,]+. (another has that name|the name is too long).$"
)
def test_a_real_server_with_a_small_model(lda, tmp_path, monkeypatch):
    from huggingface_hub import snapshot_download

    wanted = ["config.json", "tokenizer*.json", "model.safetensors"]
    folder = snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=wanted)
    write_gguf(Path(folder), tmp_path / "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = f"-m model.gguf --host 127.0.0.1 --port {port} -c 2048 -t 1 --api-key secret"
    with subprocess.Popen(["llama-server", *flags.split()], cwd=tmp_path) as server:
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            while server.poll() is None:
                with suppress(OSError), direct.open(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.2)
            monkeypatch.setenv(chat.KEY, "wrong")
            with pytest.raises(LadleError, match=chat.KEY):
                lda.suggest_names(f"127.0.0.1:{port}", "smol")
            monkeypatch.setenv(chat.KEY, "secret")
            table = lda.suggest_names(f"127.0.0.1:{port}", "smol", timeout=600)
        finally:
            server.kill()
    assert "language model" in set(table.source) and table.name.is_unique
