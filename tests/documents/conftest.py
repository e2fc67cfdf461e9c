import numpy as np
import pytest

import wordfield as wf

SUBJECTS = {
    "cards": "card pin atm wallet visa chip contactless limit frozen stolen",
    "parcels": "parcel courier delivery tracking box driver doorstep depot label damaged",
    "logins": "password login account email reset locked browser code session username",
}


@pytest.fixture(scope="session")
def tickets():
    """Each draws four words from its subject, among words that all share."""
    random, rows = np.random.default_rng(0), []
    for number in range(600):
        subject = list(SUBJECTS)[number % 3]
        words = [*random.choice(SUBJECTS[subject].split(), 4, replace=False), "the", "a", "to", "my", f"n{number}x"]
        status = "open" if number % 4 else "Closed"
        rows.append(
            {"id": f"T{number}", "text": " ".join(random.permutation(words)), "about": subject, "status": status}
        )
    return rows


@pytest.fixture
def index(tickets):
    return wf.build_index(tickets, id_column="id", column="text")


@pytest.fixture
def ids():
    return lambda hits: [hit["id"] for hit in hits]
