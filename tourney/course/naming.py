"""Whose bot an entry is: an earlier sender's, or a new one's. Nothing is settled by a guess."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from tourney.course.drafts import Draft
from tourney.course.ledger import Account, Receipt, account_by_hand, read_accounts
from tourney.course.senders import Sender
from tourney.entrants.discovery import check_fileable, find_all, local_name, local_paths
from tourney.entrants.entrant import MAX_NAME, as_word, key_of
from tourney.entrants.paths import can_be_written, shown
from tourney.entrants.sources import entrant_at
from tourney.errors import TourneyError
from tourney.text import listed


def filed_paths(name: str) -> list[Path]:
    """What has this name in `bots/`. More than one is a clash."""
    return [path for path in local_paths().get(key_of(name), []) if path.suffix != ".zip"]


def hash_at(path: Path) -> str | None:
    with suppress(TourneyError):  # a version that cannot be read is simply not the same
        return entrant_at(path).hash
    return None


class Names:
    """Gives each draft the account that it belongs to, or refuses it with a question."""

    def __init__(self, drafts: Sequence[Draft]) -> None:
        self._drafts = drafts
        self._accounts = {key_of(account.name): account for account in read_accounts()}
        self._installed = {}
        for bot in find_all():
            key = key_of(bot.name)
            if not bot.origin.startswith("bots/"):
                self._installed[key] = bot.origin
            elif not bot.origin.endswith(".zip") and not self._holder(bot.name):
                self._accounts[key] = account_by_hand(bot.name)
        self._given: set[str] = set()

    def earlier(self, draft: Draft) -> Account | None:
        """The account that it was given, as it stood before."""
        return self._accounts.get(key_of(draft.receipt.account))

    def settle(self, chosen: str | None) -> None:
        """`chosen` is the name that the organiser gave to the only entry."""
        settled: list[Receipt] = []
        for draft in self._drafts:
            receipt = draft.receipt
            twin = next(
                (r for r in settled if r.sender.site and r.sender.is_same(receipt.sender)), None
            )
            try:
                if chosen:
                    receipt.account = self._chosen(draft, chosen)
                elif receipt.sender.site:
                    receipt.account = twin.account if twin else self._for_site(draft)
                else:
                    receipt.account = self._for_plain(draft)
            except TourneyError as question:
                draft.refuse(str(question))
                receipt.account = self._unclaimed_name(draft)
            self._given.add(key_of(receipt.account))
            settled.append(receipt)
        self._refuse_clashes()

    def _holder(self, name: str) -> Account | None:
        """The account that a name is kept for. A refused file with no known sender keeps none."""
        account = self._accounts.get(key_of(name))
        return account if account and (account.filed or account.sender.site) else None

    def _own(self, sender: Sender) -> Account | None:
        same = [account for account in self._accounts.values() if account.sender.is_same(sender)]
        return max(same, key=lambda account: bool(account.filed), default=None)

    def _has_a_bot(self, account: Account | None) -> bool:
        return bool(account and account.filed and filed_paths(account.name))

    def _for_site(self, draft: Draft) -> str:
        own = self._own(draft.receipt.sender)
        if own and own.filed:
            return own.name
        senders = [other.receipt.sender for other in self._drafts]
        alike = [
            account
            for account in self._accounts.values()
            if _may_be(draft, account) and not any(map(account.sender.is_same, senders))
        ]
        if len(alike) == 1 and self._is_surely(draft, alike[0]):
            return alike[0].name
        if bots := [account.name for account in alike if self._has_a_bot(account)]:
            only = draft.receipt.sender.id or draft.bot_name
            raise TourneyError(
                f"It may be from the sender of {listed(bots, 'or')}, or from somebody else."
                f" Submit again with --only {only}, and either"
                f" --name {bots[0]} --replace, or a new --name."
            )
        return self._unclaimed_name(draft)

    def _is_surely(self, draft: Draft, account: Account) -> bool:
        sender = draft.receipt.sender
        if any(
            _may_be(other, account)
            for other in self._drafts
            if not other.receipt.sender.is_same(sender)
        ):
            return False
        if account.sender.site == sender.site == "moodle":
            if draft.receipt.hash != (account.filed or account.latest).hash and account.filed:
                draft.warnings.append(
                    "It was matched to the earlier entry by the sender's name,"
                    " since Moodle's number differs from one assignment to the next."
                )
            return True
        return self._is_unchanged(draft, account) or not (account.filed or account.sender.site)

    def _is_unchanged(self, draft: Draft, account: Account) -> bool:
        hashes = [hash_at(path) for path in filed_paths(account.name)]
        return draft.receipt.hash is not None and hashes == [draft.receipt.hash]

    def _for_plain(self, draft: Draft) -> str:
        own = self._own(draft.receipt.sender)
        name = own.name if own and own.filed and not draft.is_in_place else draft.bot_name
        holder = self._holder(name)
        if holder and holder.sender.site:
            if not (draft.is_in_place or self._is_unchanged(draft, holder)):
                raise TourneyError(
                    f"The name {holder.name} is kept for the bot of {_described(holder.sender)}."
                    f" If this is theirs, give --name {holder.name} --replace."
                    " If not, give another --name."
                )
            _adopt(draft, holder)
        return self._checked(name)

    def _chosen(self, draft: Draft, name: str) -> str:
        receipt, holder = draft.receipt, self._holder(name)
        sender, own = receipt.sender, self._own(receipt.sender)
        self._checked(name)
        if not sender.site:
            receipt.sender = Sender(name)
            if holder:
                _adopt(draft, holder)
        elif own and own is not holder and self._has_a_bot(own):
            raise TourneyError(
                f"Its sender's bot is named {own.name}, and a sender has only one. Leave out"
                f" --name, or first delete {shown(filed_paths(own.name)[0])}."
            )
        elif holder and _is_another(holder.sender, sender):
            raise TourneyError(
                f"The name {name} is kept for the bot of {_described(holder.sender)}."
                " Give another --name."
            )
        return name

    def _checked(self, name: str) -> str:
        check_fileable(name)
        paths, holder = filed_paths(name), self._holder(name)
        if (
            len(paths) > 1
            or any(local_name(path) != name for path in paths)
            or (holder and holder.name != name)
        ):
            other = shown(paths[0]) if paths else holder and holder.name
            raise TourneyError(f"Its name clashes with {other}. Choose a name for it with --name.")
        if not paths and (origin := self._installed.get(key_of(name))):
            raise TourneyError(
                f"That is the name of an installed bot ({origin}). Give another --name."
            )
        if not can_be_written(name):
            raise TourneyError(f"Windows cannot hold a file named {name}. Give another --name.")
        return name

    def _unclaimed_name(self, draft: Draft) -> str:
        """Its bot's name, with the sender's id after it if somebody else has or wants that."""
        sender = draft.receipt.sender
        own = self._own(sender)
        if own and not own.filed:
            return own.name
        bot_name = (
            draft.bot_name.replace("test_", "test-", 1)
            if draft.bot_name.startswith("test_")
            else draft.bot_name
        )
        wanted = {key_of(d.bot_name) for d in self._drafts if not d.receipt.sender.is_same(sender)}
        taken = {*self._accounts, *self._installed, *self._given, *wanted}
        id = as_word(sender.id)[-12:]
        ends = chain(["", f"-{id}"] if id else [""], (f"-{number}" for number in count(2)))
        names = (bot_name[: MAX_NAME - len(end)] + end for end in ends)
        return next(name for name in names if key_of(name) not in taken and can_be_written(name))

    def _refuse_clashes(self) -> None:
        hashes: dict[str, set[object]] = {}
        for draft in self._drafts:
            if not draft.is_refused:
                name = draft.receipt.account
                hashes.setdefault(key_of(name), set()).add((name, draft.receipt.hash))
        for draft in self._drafts:
            if len(hashes.get(key_of(draft.receipt.account), ())) > 1:
                draft.refuse(
                    "Another of these entries has the same name, or the same sender. Submit each"
                    " by itself, with a --name of its own if they are different people's."
                )


def _may_be(draft: Draft, account: Account) -> bool:
    """Whether an account could be this sender's, although no id says so."""
    mine, theirs = draft.receipt.sender, account.sender
    if mine.site != theirs.site:
        return bool(mine.site) and key_of(draft.bot_name) == key_of(account.name)
    if mine.has_lasting_id and theirs.has_lasting_id:
        return mine.shares_a_member(theirs)
    return mine.name == theirs.name


def _is_another(one: Sender, other: Sender) -> bool:
    """Whether their ids prove it."""
    comparable = all(s.has_lasting_id and not s.is_anonymous for s in (one, other))
    return (
        comparable
        and one.site == other.site
        and one.id != other.id
        and not one.shares_a_member(other)
    )


def _adopt(draft: Draft, account: Account) -> None:
    """A file that the organiser brings for a known sender is that sender's."""
    draft.receipt.sender, draft.receipt.late = account.sender, account.late


def _described(sender: Sender) -> str:
    return f"{sender.name} ({sender.site} id {sender.id})" if sender.id else sender.name
