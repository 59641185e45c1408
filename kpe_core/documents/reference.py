"""What an export says of a record besides its title, abstract, year and DOI, in the same fields for every database."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

# A "retraction" and an "erratum" are notices about another paper. A "retracted" record is that paper itself.
Status = Literal["", "retraction", "erratum", "retracted"]


@dataclass(frozen=True)
class Author:
    """A person, or else an `organization`.

    `family` includes its particles ("van den Berg"). `given` holds names or initials ("J.A."), and `suffix` "Jr.".
    """

    family: str = ""
    given: str = ""
    organization: str = ""
    suffix: str = ""

    def __str__(self) -> str:
        return self.organization or ", ".join(part for part in (self.family, self.given, self.suffix) if part)


@dataclass(frozen=True, kw_only=True)
class Reference:
    """The bibliographic fields of a record. What the export does not say is empty.

    `type` is a CSL type, such as ``article-journal``, ``chapter`` or ``paper-conference``.
    `journal` is whatever contains the work: a journal, a book or proceedings. `pages` is "12-19", or an article number.
    `identifiers` has the keys ``pmid``, ``pmcid``, ``arxiv``, ``wos``, ``scopus``, ``openalex``, ``embase``,
    ``dimensions``, ``lens`` and ``s2``, each of which names one work and is written alike whatever its source.
    `placeholder_abstract` says that the abstract was "NA" or the like, and was therefore read as none.
    `unread_body` says that the file holds the whole article, of which only the abstract was read by default.
    """

    authors: tuple[Author, ...] = ()
    type: str = ""
    journal: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    identifiers: Mapping[str, str] = field(default_factory=dict, hash=False)
    author_keywords: tuple[str, ...] = ()
    index_terms: tuple[str, ...] = ()
    citations: int | None = None
    source_file: str = ""
    status: Status = ""
    placeholder_abstract: bool = False
    unread_body: bool = False

    @property
    def is_notice(self) -> bool:
        """Whether it only announces that another paper was retracted or corrected."""
        return self.status in ("retraction", "erratum")
