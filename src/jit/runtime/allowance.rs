//! Keeps compiling to a share of the CPU time that the program has had, so that code which gains nothing costs little.
#![forbid(unsafe_code)]

use std::time::Duration;

/// The program earns one part in this many of its own time.
const SHARE: u32 = 8;
/// A young one earns this many times less.
const YOUTH_DIVISOR: u32 = 3;
/// One that has run for this long earns twice as much. The second is for one that is meant to last.
const PROBATION: Duration = Duration::from_secs(1);
const SHORT_PROBATION: Duration = Duration::from_millis(100);
/// Enough for a program's first few loops.
const AT_START: Duration = Duration::from_millis(1);
/// No more is saved up, so that a worker which has run for long does not stall one request.
const MOST: Duration = Duration::from_millis(100);
/// A program counts as young for this long at most.
const LONGEST_YOUTH: Duration = Duration::from_millis(700);
/// How soon a young program may find that it can spend more.
const GROWING_STEP: Duration = Duration::from_millis(1);

/// All times are of one thread's CPU clock.
#[derive(Clone, Copy)]
pub struct Allowance {
    earned: Duration,
    spent: Duration,
    /// The time up to which it has been earned.
    counted_to: Duration,
    /// Until this time the program may be about to end, and can spend only a part of what it has earned.
    youth: Duration,
    probation: Duration,
}

impl Allowance {
    pub const fn new() -> Self {
        Self {
            earned: AT_START,
            spent: Duration::ZERO,
            counted_to: Duration::ZERO,
            youth: Duration::ZERO,
            probation: PROBATION,
        }
    }

    /// For a server, or a command that has been given opcache's shared memory because it runs for long.
    pub fn lasting(self) -> Self {
        Self { probation: SHORT_PROBATION, ..self }
    }

    /// Whether work of this cost may start, by what had been earned at the last look at the clock.
    pub fn covers(self, cost: Duration) -> bool {
        self.wait_for(cost).is_zero()
    }

    /// How long the program has at least to run, from the last look at the clock, before it `covers` this cost.
    pub fn wait_for(self, cost: Duration) -> Duration {
        let needed = self.spent + cost.min(MOST);
        let is_held_back = self.counted_to < self.youth
            && needed > self.earned.mul_f64(self.counted_to.div_duration_f64(self.youth).powi(2));
        let wait = needed.saturating_sub(self.earned) * SHARE / 2;
        wait.max(if is_held_back { GROWING_STEP } else { Duration::ZERO })
    }

    pub fn younger_by(self, time: Duration) -> Self {
        Self { youth: LONGEST_YOUTH.min(self.youth + time), ..self }
    }

    /// The program has run until `now`. A forked child's clock starts again.
    pub fn earning_until(self, now: Duration) -> Self {
        let after = |time: Duration| now.saturating_sub(self.counted_to.max(time));
        let (all, grown) = (after(Duration::ZERO), after(self.youth));
        let counted = (all - grown) / YOUTH_DIVISOR + grown + after(self.probation.max(self.youth));
        let earned = self.earned + counted / SHARE;
        Self { earned: earned.min(self.spent + MOST), counted_to: now, ..self }
    }

    /// The time until `now` was not the program's.
    pub fn pausing_until(self, now: Duration) -> Self {
        Self { counted_to: now, ..self }
    }

    /// It may be more than there is, and then has to be earned before anything else starts.
    pub fn spending(self, cost: Duration) -> Self {
        Self { spent: self.spent + cost, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    #[test]
    fn a_program_that_always_asks_spends_its_share() {
        let (mut allowance, mut now, mut compiling) = (Allowance::new(), ms(0), ms(0));
        for _ in 0..10_000 {
            now += ms(1);
            allowance = allowance.earning_until(now);
            // Each costs five times its estimate.
            if allowance.covers(ms(1)) {
                (now, compiling) = (now + ms(5), compiling + ms(5));
                allowance = allowance.spending(ms(5)).pausing_until(now);
            }
        }
        // The rest of the probation went to compiling.
        let earning_once = PROBATION * SHARE / (SHARE + 1);
        assert!(compiling.abs_diff((2 * ms(10_000) - earning_once) / SHARE) <= ms(5), "{compiling:?}");
    }

    #[test]
    fn savings_are_bounded_and_still_pay_for_anything() {
        assert!(Allowance::new().covers(AT_START) && !Allowance::new().covers(2 * AT_START));
        let rested = Allowance::new().earning_until(ms(1_000_000));
        assert!(rested.covers(100 * MOST));
        assert!(!rested.spending(MOST).covers(ms(1)));
    }

    #[test]
    fn a_young_program_earns_little_and_spends_less() {
        let at = |now| Allowance::new().younger_by(ms(480)).earning_until(ms(now));
        assert!(at(120).covers(ms(1) / 4) && !at(120).covers(ms(1) / 2));
        assert!(at(480).covers(AT_START + ms(20)) && !at(480).covers(AT_START + ms(21)));
        assert!(at(700).younger_by(ms(1_000_000)).covers(AT_START + ms(20) + ms(220) / SHARE));
    }

    #[test]
    fn a_program_earns_double_after_its_probation() {
        let earned_by = |now| Allowance::new().lasting().earning_until(now / 2).earning_until(now).earned - AT_START;
        assert_eq!(earned_by(SHORT_PROBATION), SHORT_PROBATION / SHARE);
        assert_eq!(earned_by(3 * SHORT_PROBATION), 5 * SHORT_PROBATION / SHARE);
    }

    #[test]
    fn a_forked_child_earns_from_its_own_start() {
        let parent = Allowance::new().earning_until(ms(1_000_000)).spending(MOST);
        let child = parent.earning_until(ms(0));
        assert!(!child.covers(ms(1)) && child.earning_until(ms(1) * SHARE).covers(ms(1)));
    }
}
