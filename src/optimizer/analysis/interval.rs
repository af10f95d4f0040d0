//! Arithmetic on ranges of PHP integers.

/// Never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub min: i64,
    pub max: i64,
}

/// The results of an operation that turns to floats where integers would overflow.
#[derive(Clone, Copy, Debug)]
pub struct Checked {
    /// Holds those results that are integers.
    pub range: Interval,
    pub may_overflow: bool,
}

fn span(bounds: [i128; 4]) -> Checked {
    let (min, max) =
        bounds.into_iter().fold((i128::MAX, i128::MIN), |(min, max), bound| (min.min(bound), max.max(bound)));
    let clamp = |bound: i128| bound.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
    let range = Interval { min: clamp(min), max: clamp(max) };
    Checked { range, may_overflow: i128::from(range.min) != min || i128::from(range.max) != max }
}

impl Interval {
    pub const FULL: Self = Self { min: i64::MIN, max: i64::MAX };

    pub const fn exactly(value: i64) -> Self {
        Self { min: value, max: value }
    }

    #[cfg(test)]
    pub fn contains(self, value: i64) -> bool {
        (self.min..=self.max).contains(&value)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        Some(Self { min: self.min.max(other.min), max: self.max.min(other.max) }).filter(|both| both.min <= both.max)
    }

    /// Sends each bound that `grown` has moved to its limit.
    pub fn widened(self, grown: Self) -> Self {
        Self {
            min: if grown.min < self.min { i64::MIN } else { self.min },
            max: if grown.max > self.max { i64::MAX } else { self.max },
        }
    }

    /// The part that can be less than, or with `or_equal` no more than, some member of `bound`.
    pub fn below(self, bound: Self, or_equal: bool) -> Option<Self> {
        self.intersection(Self { min: i64::MIN, max: bound.max.checked_sub((!or_equal).into())? })
    }

    pub fn above(self, bound: Self, or_equal: bool) -> Option<Self> {
        self.intersection(Self { min: bound.min.checked_add((!or_equal).into())?, max: i64::MAX })
    }

    /// The part that can differ from some member of `other`.
    pub fn unequal(self, other: Self) -> Option<Self> {
        match other.min == other.max {
            true if self.min == other.min => self.above(other, false),
            true if self.max == other.max => self.below(other, false),
            _ => Some(self),
        }
    }

    fn corners(self, other: Self, operation: impl Fn(i128, i128) -> i128) -> Checked {
        let pairs = [(self.min, other.min), (self.min, other.max), (self.max, other.min), (self.max, other.max)];
        span(pairs.map(|(left, right)| operation(left.into(), right.into())))
    }

    pub fn add(self, other: Self) -> Checked {
        self.corners(other, |left, right| left + right)
    }

    pub fn subtract(self, other: Self) -> Checked {
        self.corners(other, |left, right| left - right)
    }

    pub fn multiply(self, other: Self) -> Checked {
        self.corners(other, |left, right| left * right)
    }

    pub fn remainder(self, divisor: Self) -> Self {
        let largest = divisor.min.unsigned_abs().max(divisor.max.unsigned_abs()).saturating_sub(1) as i64;
        Self { min: self.min.clamp(-largest, 0), max: self.max.clamp(0, largest) }
    }

    /// A negative count throws, and shifting by 64 or more is like shifting by 63 and once more.
    fn shift_counts(self) -> Self {
        Self { min: self.min.clamp(0, 63), max: self.max.clamp(0, 63) }
    }

    pub fn shift_left(self, count: Self) -> Self {
        let shifted = self.corners(count.shift_counts(), |value, count| value << count);
        if shifted.may_overflow || count.max > 63 { Self::FULL } else { shifted.range }
    }

    pub fn shift_right(self, count: Self) -> Self {
        self.corners(count.shift_counts(), |value, count| value >> count).range
    }

    pub fn and(self, other: Self) -> Self {
        let masks = [self, other].into_iter().filter(|side| side.min >= 0);
        masks.map(|mask| mask.max).min().map_or_else(|| self.same_width(other), |max| Self { min: 0, max })
    }

    /// Holds every bitwise combination of the two.
    pub fn same_width(self, other: Self) -> Self {
        let both = self.union(other);
        let magnitude = |bound: i64| bound ^ (bound >> 63);
        let max =
            (u64::MAX.checked_shr((magnitude(both.min) | magnitude(both.max)).leading_zeros()).unwrap_or(0)) as i64;
        Self { min: if both.min < 0 { !max } else { 0 }, max }
    }

    pub fn not(self) -> Self {
        Self { min: !self.max, max: !self.min }
    }
}

#[cfg(test)]
mod tests;
