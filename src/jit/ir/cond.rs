//! Operations on two integers, and conditions on two values.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    /// Shifts take their count modulo 64.
    Shl,
    Sar,
    /// The divisor is neither 0 nor -1.
    Div,
    Mod,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    Less,
    /// Less, as unsigned numbers.
    Below,
    /// The two have a bit in common.
    AnyBits,
    /// The first is a zval's tag and the second its type.
    HasType,
    /// The first is a zval's tag and the second a mask with a bit for each type.
    HasTypeIn,
    FloatEqual,
    FloatLess,
    FloatAtMost,
    Overflows(IntOp),
}

/// Negation is kept apart, since with NAN no other relation expresses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cond {
    pub relation: Relation,
    pub holds: bool,
}

impl From<Relation> for Cond {
    fn from(relation: Relation) -> Self {
        Self { relation, holds: true }
    }
}

impl std::ops::Not for Cond {
    type Output = Self;

    fn not(self) -> Self {
        Self { holds: !self.holds, ..self }
    }
}

impl Cond {
    /// Floats are given by their bits.
    pub fn evaluate(self, left: i64, right: i64) -> bool {
        let (left_float, right_float) = (f64::from_bits(left as u64), f64::from_bits(right as u64));
        let relation_holds = match self.relation {
            Relation::Equal => left == right,
            Relation::Less => left < right,
            Relation::Below => (left as u64) < right as u64,
            Relation::AnyBits => left & right != 0,
            Relation::HasType => i64::from(left as u8) == right,
            Relation::HasTypeIn => right >> (left as u32 % u32::BITS) & 1 != 0,
            Relation::FloatEqual => left_float == right_float,
            Relation::FloatLess => left_float < right_float,
            Relation::FloatAtMost => left_float <= right_float,
            Relation::Overflows(op) => op.checked(left, right).is_none(),
        };
        relation_holds == self.holds
    }
}

impl IntOp {
    pub fn checked(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Sub => left.checked_sub(right),
            Self::Mul => left.checked_mul(right),
            Self::And => Some(left & right),
            Self::Or => Some(left | right),
            Self::Xor => Some(left ^ right),
            Self::Shl => Some(left.wrapping_shl(right as u32)),
            Self::Sar => Some(left.wrapping_shr(right as u32)),
            Self::Div => left.checked_div(right),
            Self::Mod => left.checked_rem(right),
        }
    }

    pub fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor)
    }
}
