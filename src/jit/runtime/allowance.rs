//! Keeps compiling to a share of the CPU time that the program has had, so that code which gains nothing costs little.
#![forbid(unsafe_code)]

use std::time::Duration;

/// The program earns one part in this many of its own time.
const SHARE: u32 = 4;
/// For bets it earns this many times less, until it has run for this long. The second is for one that is meant to last.
const PROBATION_DIVISOR: u32 = 2;
const PROBATION: Duration = Duration::from_secs(1);
const SHORT_PROBATION: Duration = Duration::from_millis(100);
/// Enough for a small program's first few loops. One with a longer youth than this is not small.
const AT_START: Duration = Duration::from_millis(1);
const SMALL_YOUTH: Duration = Duration::from_millis(20);
/// No more is saved up, so that a worker which has run for long does not stall one request.
const MOST: Duration = Duration::from_millis(100);
/// A program counts as young for this long at most.
const LONGEST_YOUTH: Duration = Duration::from_millis(700);

/// Why some code is to be compiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    /// It is hot, and may go on running.
    Bet,
    /// Going without it has already cost what compiling it would.
    Overdue,
}

#[derive(Clone, Copy)]
struct Account {
    earned: Duration,
    spent: Duration,
}

impl Account {
    const NEW: Self = Self { earned: AT_START, spent: Duration::ZERO };

    fn shortfall(self, cost: Duration) -> Duration {
        (self.spent + cost.min(MOST)).saturating_sub(self.earned)
    }

    fn earning(self, amount: Duration) -> Self {
        Self { earned: (self.earned + amount).min(self.spent + MOST), ..self }
    }

    fn spending(self, cost: Duration) -> Self {
        Self { spent: self.spent + cost, ..self }
    }
}

/// All times are of one thread's CPU clock.
#[derive(Clone, Copy)]
pub struct Allowance {
    all: Account,
    /// A bet must fit both.
    bets: Account,
    /// The time up to which it has been earned.
    counted_to: Duration,
    /// Until this time the program may be about to end, and earns nothing for bets.
    youth: Duration,
    probation: Duration,
}

impl Allowance {
    pub const fn new() -> Self {
        let start = Duration::ZERO;
        Self { all: Account::NEW, bets: Account::NEW, counted_to: start, youth: start, probation: PROBATION }
    }

    /// For a server, or a command that has been given opcache's shared memory because it runs for long.
    pub fn lasting(self) -> Self {
        Self { probation: SHORT_PROBATION, ..self }
    }

    /// Whether work of this cost may start, by what had been earned at the last look at the clock.
    pub fn covers(self, cost: Duration, claim: Claim) -> bool {
        self.wait_for(cost, claim).is_zero()
    }

    /// How long the program has at least to run, from the last look at the clock, before it `covers` this cost.
    pub fn wait_for(self, cost: Duration, claim: Claim) -> Duration {
        let for_bet = match self.bets.shortfall(cost) {
            shortfall if claim == Claim::Overdue || shortfall.is_zero() && self.youth <= SMALL_YOUTH => Duration::ZERO,
            shortfall => self.youth.saturating_sub(self.counted_to) + shortfall * SHARE,
        };
        for_bet.max(self.all.shortfall(cost) * SHARE)
    }

    pub fn younger_by(self, time: Duration) -> Self {
        Self { youth: LONGEST_YOUTH.min(self.youth + time), ..self }
    }

    /// The program has run until `now`. A forked child's clock starts again.
    pub fn earning_until(self, now: Duration) -> Self {
        let earned_after = |time: Duration| now.saturating_sub(self.counted_to.max(time)) / SHARE;
        let (grown, trusted) = (earned_after(self.youth), earned_after(self.probation.max(self.youth)));
        let bets = self.bets.earning((grown - trusted) / PROBATION_DIVISOR + trusted);
        Self { all: self.all.earning(earned_after(Duration::ZERO)), bets, counted_to: now, ..self }
    }

    /// The time until `now` was not the program's.
    pub fn pausing_until(self, now: Duration) -> Self {
        Self { counted_to: now, ..self }
    }

    /// It may be more than there is, and then has to be earned before anything else starts.
    pub fn spending(self, cost: Duration, claim: Claim) -> Self {
        let bets = if claim == Claim::Bet { self.bets.spending(cost) } else { self.bets };
        Self { all: self.all.spending(cost), bets, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::Claim::{Bet, Overdue};
    use super::*;

    const fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    /// In ten seconds of its own. Each compilation costs five times its estimate.
    fn spent_by_always_asking(claims: &[Claim]) -> Duration {
        let (mut allowance, mut now, mut compiling) = (Allowance::new(), ms(0), ms(0));
        for &claim in claims.iter().cycle().take(10_000) {
            now += ms(1);
            allowance = allowance.earning_until(now);
            if allowance.covers(ms(1), claim) {
                (now, compiling) = (now + ms(5), compiling + ms(5));
                allowance = allowance.spending(ms(5), claim).pausing_until(now);
            }
        }
        compiling
    }

    #[test]
    fn a_program_that_always_asks_spends_its_share() {
        for claims in [&[Overdue][..], &[Bet, Overdue]] {
            assert!(spent_by_always_asking(claims).abs_diff(ms(10_000) / SHARE) <= ms(5));
        }
        // The rest of the probation went to compiling.
        let slow_share = SHARE * PROBATION_DIVISOR;
        let slow_time = PROBATION * slow_share / (slow_share + 1);
        let expected = slow_time / slow_share + (ms(10_000) - slow_time) / SHARE;
        assert!(spent_by_always_asking(&[Bet]).abs_diff(expected) <= ms(5));
    }

    #[test]
    fn savings_are_bounded_and_still_pay_for_anything() {
        for claim in [Bet, Overdue] {
            assert!(Allowance::new().covers(AT_START, claim) && !Allowance::new().covers(2 * AT_START, claim));
            let rested = Allowance::new().earning_until(ms(1_000_000));
            assert!(rested.covers(100 * MOST, claim));
            assert!(!rested.spending(MOST, claim).covers(ms(1), claim));
        }
    }

    #[test]
    fn a_young_program_earns_only_for_what_is_overdue() {
        let at = |now| Allowance::new().younger_by(ms(200)).earning_until(ms(now));
        assert!(at(200).covers(AT_START + ms(50), Overdue) && !at(200).covers(AT_START + ms(51), Overdue));
        assert_eq!(at(120).wait_for(AT_START + ms(1), Bet), ms(80) + ms(1) * SHARE);
        assert!(at(280).covers(AT_START + ms(10), Bet) && !at(280).covers(AT_START + ms(11), Bet));
        assert!(at(280).spending(ms(50), Overdue).covers(AT_START + ms(10), Bet));
        assert_eq!(at(0).younger_by(ms(1_000_000)).youth, LONGEST_YOUTH);
    }

    #[test]
    fn only_a_small_program_bets_what_it_starts_with() {
        let [small, large] = [SMALL_YOUTH, 2 * SMALL_YOUTH].map(|youth| Allowance::new().younger_by(youth));
        assert!(small.covers(AT_START, Bet) && large.covers(AT_START, Overdue));
        assert_eq!(large.wait_for(AT_START, Bet), 2 * SMALL_YOUTH);
        assert!(large.earning_until(2 * SMALL_YOUTH).covers(AT_START, Bet));
    }

    #[test]
    fn a_program_earns_double_for_bets_after_its_probation() {
        let earned_by =
            |now| Allowance::new().lasting().earning_until(now / 2).earning_until(now).bets.earned - AT_START;
        assert_eq!(earned_by(SHORT_PROBATION), SHORT_PROBATION / 8);
        assert_eq!(earned_by(3 * SHORT_PROBATION), 5 * SHORT_PROBATION / 8);
    }

    #[test]
    fn a_forked_child_earns_from_its_own_start() {
        let parent = Allowance::new().earning_until(ms(1_000_000)).spending(MOST, Bet);
        let child = parent.earning_until(ms(0));
        assert!(!child.covers(ms(1), Overdue) && child.earning_until(ms(1) * SHARE).covers(ms(1), Overdue));
    }
}
