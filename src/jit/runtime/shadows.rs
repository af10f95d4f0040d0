//! Which builtins may be shadowed by a function in some namespace. Most are not, which spares each call of one two
//! look-ups in each request.
#![forbid(unsafe_code)]

use crate::ffi::FunctionMark;
use crate::jit::ir::FallbackSlot;
use std::cell::RefCell;

const WORD_BITS: usize = u64::BITS as usize;

/// The groups of the namespaced functions that come before a mark in the engine's table.
#[derive(Clone)]
struct Survey {
    groups: [u64; FallbackSlot::GROUPS / WORD_BITS],
    end: FunctionMark,
}

impl Survey {
    const EMPTY: Self = Self { groups: [0; _], end: FunctionMark::START };

    fn extend_to(&mut self, end: FunctionMark) {
        self.end.visit_names_until(end, |name| {
            if name.contains(&b'\\') {
                let group = FallbackSlot::group_of(name);
                self.groups[group / WORD_BITS] |= 1 << (group % WORD_BITS);
            }
        });
        self.end = end;
    }
}

pub struct Shadows {
    /// Of the functions that every request starts with.
    lasting: RefCell<Survey>,
    current: RefCell<Survey>,
}

impl Shadows {
    pub const fn new() -> Self {
        Self { lasting: RefCell::new(Survey::EMPTY), current: RefCell::new(Survey::EMPTY) }
    }

    #[inline]
    pub fn may_have(&self, group: usize) -> bool {
        if self.current.borrow().end != FunctionMark::end() {
            self.catch_up();
        }
        self.current.borrow().groups[group / WORD_BITS] >> (group % WORD_BITS) & 1 != 0
    }

    /// Opcache takes a file's functions out of the table again when it has compiled them, and a pool may disable some.
    #[cold]
    fn catch_up(&self) {
        let (mut lasting, mut current) = (self.lasting.borrow_mut(), self.current.borrow_mut());
        if current.end == FunctionMark::START || !current.end.still_stands() {
            if lasting.end != FunctionMark::end_of_lasting() {
                *lasting = Survey::EMPTY;
                lasting.extend_to(FunctionMark::end_of_lasting());
            }
            current.clone_from(&lasting);
        }
        current.extend_to(FunctionMark::end());
    }

    pub fn end_request(&self) {
        self.current.borrow_mut().end = FunctionMark::START;
    }
}
