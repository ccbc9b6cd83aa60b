"""Playing a `pyspiel.Bot`, which was written for OpenSpiel itself, as a tourney bot."""

import inspect
from typing import Any, ClassVar

import pyspiel

from tourney import Bot
from tourney.games.openspiel import SpielView
from tourney.games.openspiel.library import load


class AgentBot(Bot):
    """A bot that follows the game in a `pyspiel.State`, and asks an agent for its moves."""

    needs_sample = True
    _openspiel_agent: ClassVar[Any]
    _agent: Any = None
    _last_step = -1  # where its latest move is in the history

    def act(self, view: SpielView) -> int:
        if self._agent is None:
            self._create_agent(view)
        state, history = self._state, view.history
        while (done := len(state.history())) < len(history):
            if state.is_simultaneous_node():
                self._agent.inform_actions(state.clone(), history[done : done + view.players])
                state.apply_actions(history[done : done + view.players])
                continue
            if done != self._last_step:  # it knows the moves that it chose, but not forced ones
                self._agent.inform_action(state.clone(), state.current_player(), history[done])
            state.apply_action(history[done])
        self._last_step = done
        action: int = self._agent.step(state.clone())
        return action

    def _create_agent(self, view: SpielView) -> None:
        """Make the agent, with whichever of `game` and `player_id` its `__init__` takes."""
        game = load(view.game.partition(":")[2], view.players, dict(view.options))
        init = self._openspiel_agent.__init__
        names = inspect.signature(init).parameters if inspect.isfunction(init) else ()
        offered = {"game": game, "player_id": view.seat}
        wanted = {name: value for name, value in offered.items() if name in names}
        agent = self._agent = self._openspiel_agent(**wanted, **self.params)
        self._state = game.new_initial_state()
        if self._openspiel_agent.restart_at is pyspiel.Bot.restart_at:  # which only raises an error
            agent.restart()
        else:
            agent.restart_at(self._state.clone())


def wrap_agent(cls: type) -> type[Bot]:
    """Return a Bot class that plays by a subclass of `pyspiel.Bot`."""
    about = {"_openspiel_agent": cls, "__doc__": cls.__doc__, "__module__": cls.__module__}
    return type(cls.__name__, (AgentBot,), about)
