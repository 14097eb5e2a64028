import pytest

FORMS = ["/chats/new/arena/", "/prompt-sets/new/"]


@pytest.mark.parametrize("address", FORMS)
def test_a_new_user_is_shown_the_way_to_a_provider(owner, address):
    assert "You have no provider yet" in owner.get(address).text


@pytest.mark.parametrize("address", FORMS)
def test_a_user_with_a_provider_is_not(owner, local, address):
    assert "You have no provider yet" not in owner.get(address).text
