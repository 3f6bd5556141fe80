"""`amsf pairs`, against a stand-in server on loopback and a tiny local model."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from amsf.cli import main
from amsf.pairs.files import read_pairs
from amsf.pairs.replies import fault_of
from amsf.pairs.teacher import Reply

KEY = "sk-not-a-real-key"


class Handler(BaseHTTPRequestHandler):
    """Turns "bad" into "good", once `server.script` has run out. An entry of None lets one request through."""

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], asked))
        text = asked["messages"][-1]["content"].rpartition("Sentence: ")[2].replace("bad", "good")
        reply = {"choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}]}
        status, body = (self.server.script and self.server.script.pop(0)) or (200, json.dumps(reply))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if status == 429:
            self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.script, server.waits = [], [], []
        monkeypatch.setattr("amsf.pairs.teacher.sleep", server.waits.append)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.chdir(tmp_path)
        (tmp_path / "in.txt").write_text("The tea was bad. We left.\nThe bed was bad.\n\nThe bed was bad.\n")
        server.command = ["pairs", "in.txt", "-o", "out.csv", "--teacher", "any", "--to", "Happy"]
        server.command += ["--server", f"http://127.0.0.1:{server.server_port}/v1", "--describe", "sad or happy"]
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_each_distinct_sentence_is_asked_for_once_and_passing_errors_are_waited_out(server, tmp_path, capsys):
    server.script += [(429, "{}"), (503, "{}"), (500, "{}")]
    assert main(server.command) == 0
    assert read_pairs(tmp_path / "out.csv").rows == [
        ("The tea was bad.", "The tea was good.", "happy"),
        ("We left.", "We left.", "happy"),
        ("The bed was bad.", "The bed was good.", "happy"),
    ]
    path, authorization, asked = server.seen[0]
    assert (path, authorization, asked["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "any")
    assert "sad or happy" in asked["messages"][0]["content"]
    assert server.waits[0] == 7 and 1 < server.waits[1] < server.waits[2] and len(server.seen) == 6
    assert "3 sentences will be sent to 127.0.0.1" in capsys.readouterr().err


@pytest.mark.parametrize(
    "failure", [(401, f'{{"error": "bad key {KEY}"}}'), (429, '{"error": "insufficient_quota"}'), (200, "<html>")]
)
def test_a_lasting_error_stops_at_once_keeps_the_replies_and_never_shows_the_key(server, tmp_path, capsys, failure):
    server.script += [None, failure]
    assert main(server.command) == 1
    said = capsys.readouterr().err
    assert "--resume" in said and not server.waits and not (tmp_path / "out.csv").exists()
    assert KEY not in said + "".join(path.read_text() for path in tmp_path.iterdir())
    assert main([*server.command, "--resume"]) == 0
    assert len(server.seen) == 4 and len(read_pairs(tmp_path / "out.csv").rows) == 3


def test_the_hubs_token_is_not_sent_in_place_of_a_key(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.setenv("HF_TOKEN", "hf_private")
    assert main(server.command) == 0 and "hf_private" not in str(server.seen)


def test_labelled_texts_are_each_turned_to_the_other_style(server, tmp_path, capsys):
    (tmp_path / "in.csv").write_text("text,label\nThe tea was bad.,sad\nThe bed was soft.,happy\n")
    assert main(["pairs", "in.csv", *server.command[2:6], *server.command[8:]]) == 0
    assert read_pairs(tmp_path / "out.csv").rows == [("The tea was bad.", "The tea was good.", "happy")]
    assert "1 unchanged" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ('"Please send Maria the 3 files."', ""),
        ("<think>Hm.</think>\nCould you please send Maria the 3 files?", ""),
        ("Sure thing: Please send Maria the 3 files.", "commentary"),
        ("Please send Maria the 3 files.\n\nThis is softer.", "commentary"),
        ("I can't help with that.", "commentary"),
        ("Dear friend, I hope that this note finds you well, and that you might send Maria the 3 files.", "too far"),
        ("Please send Maria the 4 files.", "changed"),
        (" ", "empty"),
    ],
)
def test_a_reply_that_is_no_rewrite_is_dropped(reply, fault):
    found = fault_of("Send Maria the 3 files.", Reply(reply, whole=True), must_change=False)
    assert found.startswith(fault) and bool(found) == bool(fault)


def test_a_local_model_is_asked_and_its_nonsense_is_dropped(tmp_path, capsys):
    from transformers import BertTokenizer, GPT2Config, GPT2LMHeadModel

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "tea"]
    GPT2LMHeadModel(GPT2Config(vocab_size=6, n_embd=8, n_layer=1, n_head=1)).save_pretrained(tmp_path / "teacher")
    tokenizer = BertTokenizer(vocab={word: index for index, word in enumerate(words)})
    (tmp_path / "in.txt").write_text("The tea was bad.\n")
    command = ["pairs", str(tmp_path / "in.txt"), "-o", str(tmp_path / "out.csv"), "--to", "happy", "--teacher"]
    for template, message in {None: "no chat model", "{{ messages[0].content }}": "1 empty or cut off"}.items():
        tokenizer.chat_template = template
        tokenizer.save_pretrained(tmp_path / "teacher")
        assert main([*command, str(tmp_path / "teacher")]) == 1
        assert message in capsys.readouterr().err
