//! Names for the native code that all regions share. `compiler/lower` has the code, and says what each takes.

macro_rules! routines {
    (single: $($single:ident)*; versioned: $($versioned:ident)*;) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Routine { $($single,)* $($versioned,)* }

        impl Routine {
            pub const ALL: [Self; [$(Self::$single,)* $(Self::$versioned,)*].len()] = [$(Self::$single,)* $(Self::$versioned,)*];

            /// Whether it saves allocatable registers, and so has a version for each `Saved`.
            pub fn has_versions(self) -> bool {
                matches!(self, $(Self::$versioned)|*)
            }
        }
    };
}

routines! {
    single: Enter Leave Step Hot Rethrow Interpret CallAny AfterBuiltin FitFrame GeneralReturn Release;
    versioned: Save Restore Exit Settle Free FindIndex FindName FindText;
}

/// Which registers a region needs kept. Most use no float registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saved {
    Ints,
    IntsAndFloats,
}

impl Saved {
    pub const ALL: [Self; 2] = [Self::Ints, Self::IntsAndFloats];
}
