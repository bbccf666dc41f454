import socket
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import sentencepiece
import tokenizers
import transformers
from huggingface_hub.errors import GatedRepoError
from safetensors.numpy import save_file
from texts import ENCODER, papers

import diachrony as dy
from diachrony.analyses.terms.encoding import choice, models, networks
from diachrony.analyses.terms.encoding.adapting import Adapter, default_adapter
from diachrony.analyses.terms.encoding.encoder import Context, Encoder
from diachrony.analyses.terms.encoding.models import Recipe

torch = pytest.importorskip("torch", reason="transformers needs it to show what the vectors should be")
torch_network = pytest.importorskip("diachrony.analyses.terms.encoding.torch_network")

AWKWARD = "Le ﬁn\u200b café 😀 naïve:  the cur\u200brént\u00a0runs."
SPAN = (AWKWARD.index("cur"), AWKWARD.index("\u00a0"))


@pytest.fixture(scope="module")
def recipe():
    return Recipe(models.find_model(ENCODER), (1, 2))


def test_a_vector_is_the_papers(recipe):
    text = "The dephlogisticated air burns."
    tokenizer, network = (
        transformers.AutoTokenizer.from_pretrained(recipe.model.folder),
        transformers.AutoModel.from_pretrained(recipe.model.folder),
    )
    states = network(**tokenizer(text, return_tensors="pt"), output_hidden_states=True).hidden_states
    expected = (
        (states[1] + states[2])[0, 2 : 2 + len(tokenizer.tokenize("dephlogisticated"))].mean(dim=0).detach().numpy()
    )
    found = Encoder(recipe).encode(
        [Context("A much longer sentence, which pads the other. " * 2, ((0, 1),)), Context(text, ((4, 20),))]
    )
    assert found[1][0] == pytest.approx(expected, abs=1e-4)
    assert Encoder(replace(recipe, layers=(1,))).encode([Context(text, ((0, 3),))])[0][0] == pytest.approx(
        states[1][0, 1].detach().numpy(), abs=1e-4
    )


def tiny_model(kind, folder):
    """A RoBERTa of random weights with a byte-level BPE or a SentencePiece (Unigram) vocabulary."""
    tokenizer = {"bpe": tokenizers.ByteLevelBPETokenizer, "sentencepiece": tokenizers.SentencePieceUnigramTokenizer}[
        kind
    ]()
    options = {"unk_token": "<unk>"} if kind == "sentencepiece" else {}
    tokenizer.train_from_iterator(
        [*papers()["text"][:20], AWKWARD],
        vocab_size=330,
        show_progress=False,
        special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"],
        **options,
    )
    tokenizer.post_processor = tokenizers.processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    names = {
        "cls_token": "<s>",
        "sep_token": "</s>",
        "pad_token": "<pad>",
        "unk_token": "<unk>",
        "mask_token": "<mask>",
    }
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer._tokenizer, **names).save_pretrained(folder)
    sizes = {
        "hidden_size": 16,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 16,
        "max_position_embeddings": 66,
    }
    transformers.RobertaForMaskedLM(transformers.RobertaConfig(vocab_size=330, **sizes)).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("kind", ["Bert", "Roberta", "XLMRoberta", "Camembert", "DistilBert"])
def test_our_network_gives_the_states_and_the_words_that_transformers_does(kind, tmp_path):
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "max_position_embeddings": 66}
    network = getattr(transformers, f"{kind}ForMaskedLM")(
        getattr(transformers, f"{kind}Config")(vocab_size=330, **sizes)
    )
    for weight in network.parameters():
        weight.data += torch.randn(weight.shape, generator=torch.Generator().manual_seed(weight.numel())) / 10
    network.save_pretrained(tiny_model("bpe", tmp_path))
    ours = Recipe(models.find_model(tmp_path), (0, 2, 3))
    theirs = replace(ours, model=replace(ours.model, is_bert=False))
    assert ours.model.is_bert
    contexts = [Context(AWKWARD, (SPAN, (0, 2))), Context("the salt", ((4, 8),)), Context("the salt", ((0, 3), (3, 3)))]
    found, expected = (np.concatenate(Encoder(each).encode(contexts)) for each in (ours, theirs))
    assert found == pytest.approx(expected, abs=1e-3, nan_ok=True) and Encoder(ours).limit == Encoder(theirs).limit
    batch, gaps = [[0, 9, 4, 20, 2], [0, 4, 2]], [np.array([2]), np.array([1])]
    scores = network.eval()(torch.tensor(batch[:1])).logits[0, 2].detach().numpy()
    for filler in (networks.filler_for(ours, Encoder(ours).tokenizer), torch_network.TorchFiller(theirs)):
        assert filler.scores(batch, gaps)[0] == pytest.approx(scores, abs=1e-3)


@pytest.mark.parametrize("kind", ["wordpiece", "bpe", "sentencepiece"])
def test_subwords_align_even_in_an_overlong_context(kind, tmp_path):
    encoder = Encoder(Recipe(models.find_model(ENCODER if kind == "wordpiece" else tiny_model(kind, tmp_path)), (2,)))
    filler = "the salt and the moon " * 200
    contexts = [
        Context(AWKWARD, (SPAN,)),
        Context(filler + AWKWARD + filler, (tuple(len(filler) + each for each in SPAN),)),
    ]
    for ids, inside in encoder.subwords(contexts):
        letters = "".join(filter(str.isalpha, encoder.tokenizer.decode(np.array(ids)[inside[0]].tolist())))
        assert letters.replace("é", "e") == "current"
    assert len(ids) == (512 if kind == "wordpiece" else 64) and abs(np.flatnonzero(inside[0]).mean() - len(ids) / 2) < 2
    assert np.isfinite(encoder.encode(contexts)[1]).all()


@pytest.mark.parametrize("arithmetic", ["int8", "bfloat16", "float16"])
def test_fast_arithmetic_is_faithful_and_opens_no_connection(recipe, arithmetic, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("Encoding opened a connection."))
    contexts = [Context(text[:200], ((0, 2),)) for text in papers()["text"][:30]]
    fast = replace(recipe, model=models.find_model(ENCODER), arithmetic=arithmetic)
    assert (
        choice.FAITHFUL
        < choice.mean_cosine(choice.targets(recipe, contexts), choice.targets(fast, contexts))
        < 1 + 1e-6
    )


def test_an_unfaithful_arithmetic_is_not_chosen(make, monkeypatch):
    monkeypatch.setattr(choice, "candidates", lambda *_: ["int8"])
    corpus = make(papers()["text"][:3])
    assert choice.choose_recipe(corpus, ENCODER, "last4", "auto").arithmetic == "int8"
    monkeypatch.setattr(choice, "FAITHFUL", 0.9999999)
    assert choice.choose_recipe(corpus, ENCODER, "last4", "auto").arithmetic == "float32"


@pytest.mark.skipif(not torch.cuda.is_available() and not torch.backends.mps.is_available(), reason="There is no GPU")
def test_a_gpu_agrees_with_the_processor(recipe):
    contexts = [Context(AWKWARD, (SPAN,))]
    on_gpu = replace(recipe, arithmetic="float16", device=models.best_device())
    assert choice.mean_cosine(choice.targets(recipe, contexts), choice.targets(on_gpu, contexts)) > choice.FAITHFUL


def test_a_model_that_cannot_be_loaded_is_named(planted, tmp_path):
    (tiny_model("bpe", tmp_path) / "model.safetensors").write_bytes(b"broken")
    for model in ("./no/such/folder", tmp_path):
        with pytest.raises(dy.DiachronyError, match=f"'{model}' cannot be loaded: ."):
            dy.term(planted, "current", model=model)
    with pytest.raises(dy.DiachronyError, match="which has 2"):
        dy.term(planted, "current", model=ENCODER, layers=3)


def test_an_adapter_gives_the_vectors_of_its_base_with_the_changes_beside_it(recipe, tmp_path):
    random, module = torch.Generator().manual_seed(0), "encoder.layer.0.intermediate.dense"
    shapes = {f"{module}.down": (2, 128), f"{module}.up": (512, 2), "projection": (128, 5), "offset": (5,)}
    arrays = {name: torch.randn(shape, generator=random) / 10 for name, shape in shapes.items()}
    save_file(
        {name: each.numpy() for name, each in arrays.items()},
        tmp_path / "own.safetensors",
        {"base": ENCODER, "layers": "1", "cut": "0.5"},
    )
    network, text = transformers.AutoModel.from_pretrained(recipe.model.folder), "The air burns."
    network.get_submodule(module).register_forward_hook(
        lambda _, given, output: output + given[0] @ arrays[f"{module}.down"].T @ arrays[f"{module}.up"].T
    )
    states = network(
        **models.load_tokenizer(recipe.model)(text, return_tensors="pt"), output_hidden_states=True
    ).hidden_states
    expected = states[1][0, 2].detach() @ arrays["projection"] + arrays["offset"]
    model = models.find_model(tmp_path / "own.safetensors")
    for is_bert in (True, False):
        adapted = Recipe(replace(model, is_bert=is_bert), models.choose_layers(model, "last4"))
        assert choice.targets(adapted, [Context(text, ((4, 7),))])[0] == pytest.approx(expected.numpy(), abs=1e-4)
    assert model.identity != recipe.model.identity


def test_the_adapters_that_come_with_the_package_are_small():
    sizes = [Adapter.named(default_adapter(language)).path.stat().st_size for language in ("en", "no")]
    assert max(sizes) < 10_000_000


def test_xl_lexeme_gets_its_markers_and_the_mean_of_all_subwords(tmp_path):
    model = models.find_model(tiny_model("sentencepiece", tmp_path / "xl-lexeme"))
    encoder = Encoder(Recipe(model, models.choose_layers(model, "last4")))
    tokenizer = models.load_tokenizer(model)
    tokens = [token for part in ("the ", "<t>", "salt", "</t>", " and") for token in tokenizer.tokenize(part)]
    ids = torch.tensor([tokenizer.convert_tokens_to_ids(["<s>", *tokens, "</s>"])])
    expected = transformers.AutoModel.from_pretrained(model.folder)(ids).last_hidden_state[0].mean(dim=0)
    overlong = Context("the moon " * 99 + "salt" + " and" * 99, ((891, 895),))
    found = encoder.encode([Context("the salt and", ((4, 8),)), overlong])
    assert found[0][0] == pytest.approx(expected.detach().numpy(), abs=1e-4) and np.isfinite(found[1]).all()
    assert "salt" in encoder.tokenizer.decode(encoder.subwords([overlong])[0][0])


def test_a_decoder_is_refused_and_xlnet_is_not(tmp_path):
    decoder, xlnet = (tiny_model("bpe", tmp_path / name) for name in ("decoder", "xlnet"))
    transformers.GPT2Model(transformers.GPT2Config(vocab_size=330, n_embd=16, n_layer=2, n_head=2)).save_pretrained(
        decoder
    )
    config = transformers.XLNetConfig(vocab_size=330, d_model=16, n_layer=2, n_head=2, d_inner=16)
    transformers.XLNetModel(config).save_pretrained(xlnet)
    with pytest.raises(dy.DiachronyError, match="sees nothing to the right"):
        Encoder(Recipe(models.find_model(decoder), (2,)))
    contexts = [Context(AWKWARD, (SPAN,)), Context("the salt", ((4, 8),))]
    assert np.isfinite(choice.targets(Recipe(models.find_model(xlnet), (1, 2)), contexts)).all()


def test_a_tokenizer_that_comes_as_a_sentencepiece_model_alone_is_loaded(tmp_path):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(papers()["text"]),
        model_prefix=tmp_path / "sentencepiece.bpe",
        vocab_size=90,
        minloglevel=2,
    )
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    transformers.XLMRobertaModel(transformers.XLMRobertaConfig(vocab_size=92, **sizes)).save_pretrained(tmp_path)
    encoder = Encoder(Recipe(models.find_model(tmp_path), (1,)))
    ((ids, inside),) = encoder.subwords([Context("the salt and the moon", ((4, 8),))])
    assert encoder.tokenizer.decode(np.array(ids)[inside[0]].tolist()) == "salt"


def test_a_gated_model_says_to_log_in(monkeypatch):
    def refuse(*_, **__):
        raise GatedRepoError("401", response=Mock(status_code=401, headers={}))

    monkeypatch.setattr(models, "snapshot_download", refuse)
    with pytest.raises(dy.DiachronyError, match=r"gated.*hf auth login"):
        models.find_model("some/model")


SMALL = {"epochs": 2, "chunk": 32, "batch_size": 16, "rate": 1e-3}


def test_adaptation_lowers_the_loss_and_resumes_exactly(planted, tmp_path, monkeypatch):
    from diachrony.analyses.terms import adapt

    corpus = planted.between(1775, 1784)
    whole = dy.adapt(corpus, out=tmp_path / "whole", model=ENCODER, **SMALL)
    assert whole.losses["validation_loss"].is_sorted(descending=True) and whole.losses["epoch"].to_list() == [0, 1, 2]
    checkpoint = adapt._Run._checkpoint

    def stop(run):
        checkpoint(run)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(adapt._Run, "_checkpoint", stop)
        dy.adapt(corpus, out=tmp_path / "broken", model=ENCODER, **SMALL)
    assert dy.adapt(corpus, out=tmp_path / "broken", model=ENCODER, **SMALL).losses.equals(whole.losses)
    assert models.find_model(tmp_path / "broken").identity == models.find_model(tmp_path / "whole").identity
    options = {"period": 5, "heads": False, "affinity_cap": 0, "shuffles": 9}
    adapted, base = (
        dy.term(corpus, "current", model=model, **options).timeline["prt"][1] for model in (tmp_path / "whole", ENCODER)
    )
    assert adapted != base
    with pytest.raises(dy.DiachronyError, match="other settings"):
        dy.adapt(corpus, out=tmp_path / "whole", model=ENCODER)


def test_base_models_are_compared_on_the_same_text(planted, tmp_path):
    result = dy.adapt(
        planted, out=tmp_path / "out", model=[ENCODER, tiny_model("bpe", tmp_path / "random")], term="oxygen", epochs=0
    )
    assert result.findings[-1].startswith(ENCODER) and result.held_out["id"].min() >= "1780"
