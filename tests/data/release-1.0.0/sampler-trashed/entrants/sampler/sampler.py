from tourney import Bot


class Sampler(Bot):
    """Each move depends on all that `view.sample` drew, and on how much of `rng` it took."""

    def act(self, view):
        world = view.sample(self.rng)
        for _ in range(12):
            if world.actor is not None:
                world.apply(self.rng.choice(world.legal()))
        seen = repr([world.view(seat) for seat in range(world.players)])
        return view.legal[sum(seen.encode()) % len(view.legal)]
