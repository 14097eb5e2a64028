"""`python -m tests.support.builtin` downloads the built-in model that the tests use."""

from providers.builtin.lineup import FILES, MODELS

TEST_MODEL = MODELS["smollm2-135m"]

if __name__ == "__main__":
    from huggingface_hub import hf_hub_download

    for name in FILES:
        hf_hub_download(TEST_MODEL.repository, name)
