//! The functions that native code calls, and what the passes may assume of them.

use super::Heap;

macro_rules! helpers {
    ($($(#[$doc:meta])* $name:ident $reads:ident $writes:ident $kind:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Helper {
            $($(#[$doc])* $name,)*
        }

        impl Helper {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub(super) fn effects(self) -> super::op::Effects {
                use super::op::{Effects, Kind};
                match self {
                    $(Self::$name => Effects { reads: Heap::$reads, writes: Heap::$writes, kind: Kind::$kind },)*
                }
            }
        }
    };
}

helpers! {
//  name               reads   writes        kind
    RunTimeCache       NONE    NONE          Check;
    FindFunction       TABLES  NONE          Check;
    FindClass          TABLES  NONE          Pure;
    FindConstant       TABLES  NONE          Pure;
    FindFrameless      TABLES  NONE          Check;
    FindMethod         NONE    NONE          Pure;
    FindProperty       NONE    NONE          Pure;
    /// Whether a class is, or inherits from, the class of some name.
    IsInstance         TABLES  NONE          Pure;

    /// With its properties left for the caller to fill.
    AllocateObject     NONE    NONE          Effect;
    /// With its defaults; null where the engine must do it.
    NewObject          NONE    REFCOUNT      Effect;
    /// With its elements left for the caller to fill.
    AllocateList       NONE    NONE          Effect;
    /// Likewise, with the keys in the scratch area.
    AllocateMap        NONE    NONE          Effect;
    NewArray           NONE    NONE          Effect;
    NewReference       NONE    NONE          Effect;
    SeparateArray      NONE    REFCOUNT      Effect;
    /// These four return the element, null if it is new.
    InsertIndex        NONE    ARRAY_GROWTH  Effect;
    InsertName         NONE    ARRAY_GROWTH  Effect;
    InsertKey          NONE    ARRAY_GROWTH  Effect;
    /// Or a null pointer where the next index is taken.
    Append             NONE    ARRAY_GROWTH  Effect;

    /// Whether a value is true; `UNDECIDED` where other code or a warning has a say.
    Truth              ARRAY   NONE          Pure;

    IntPower           NONE    NONE          Pure;
    FloatPower         NONE    NONE          Pure;
    ParseInt           NONE    NONE          Pure;

    IntToString        NONE    NONE          Effect;
    Concatenate        NONE    REFCOUNT      Effect;
    /// Consumes the left string, which it extends in place where it can.
    Extend             NONE    REFCOUNT      Effect;
    /// Concatenates the strings in the scratch area.
    Join               NONE    NONE          Effect;
    Substring          NONE    REFCOUNT      Effect;
    StringsIdentical   NONE    NONE          Pure;
    StringsDiffer      NONE    NONE          Pure;
    CompareStrings     NONE    NONE          Pure;

    /// A list of a frame's arguments beyond its parameters.
    CollectArguments   NONE    REFCOUNT      Effect;
    PushClosureCall    NONE    VOLATILE      Effect;
}
