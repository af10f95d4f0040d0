//! Puts moves that are meant to happen at once into an order.

use smallvec::SmallVec;

pub struct Move<Place> {
    pub to: Place,
    pub from: Place,
    /// Can hold what `to` holds, should the move be part of a cycle. No move writes it.
    pub spare: Place,
}

/// Calls `emit` with each step's destination and source. No two moves have the same destination.
pub fn resolve<Place: Copy + PartialEq>(
    moves: impl IntoIterator<Item = Move<Place>>,
    mut emit: impl FnMut(Place, Place),
) {
    let mut moves: SmallVec<[_; 8]> = moves.into_iter().filter(|it| it.to != it.from).collect();
    while let Some(&Move { to: blocked, spare, .. }) = moves.first() {
        if let Some(ready) = moves.iter().position(|it| moves.iter().all(|other| other.from != it.to)) {
            let Move { to, from, .. } = moves.swap_remove(ready);
            emit(to, from);
        } else {
            // Only cycles are left, so no move reads a spare any more.
            emit(spare, blocked);
            moves.iter_mut().filter(|it| it.from == blocked).for_each(|it| it.from = spare);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Move, resolve};

    const PLACES: usize = 5;
    const SPARE: usize = PLACES;

    #[test]
    fn every_shuffle_of_five_places_ends_as_if_at_once() {
        for code in 0..PLACES.pow(PLACES as u32) {
            let sources: [usize; PLACES] = std::array::from_fn(|to| code / PLACES.pow(to as u32) % PLACES);
            let mut held: [usize; PLACES + 1] = std::array::from_fn(|place| place);
            let mut steps = 0;
            resolve((0..PLACES).map(|to| Move { to, from: sources[to], spare: SPARE }), |to, from| {
                held[to] = held[from];
                steps += 1;
            });
            assert_eq!(held[..PLACES], sources);
            // A cycle has at least two moves, and needs one more.
            let needed = (0..PLACES).filter(|&to| sources[to] != to).count();
            assert!(steps <= needed + needed / 2, "{sources:?} took {steps} moves");
        }
    }
}
