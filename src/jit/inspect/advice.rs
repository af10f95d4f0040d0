//! What a PHP programmer can change to be rid of an exit.

macro_rules! advice {
    ($($name:ident $text:literal)*) => {
        #[derive(Clone, Copy)]
        pub enum Advice { $($name),* }

        const TEXTS: &[&str] = &[$($text),*];
    };
}

advice! {
    Wait        "Nothing: the next compilation includes it."
    OneType     "Give the value one type: start a sum at 0.0, use intdiv(), cast input once, and give what may be missing a default."
    Convert     "Convert the value before it gets here, so that this line sees the types that it usually does."
    Reference   "Avoid making it a reference, which & does, and so does passing it to a by-reference parameter such as sort()'s or array_shift()'s."
    Present     "Make sure that it is set, and of one type, before this line."
    Property    "Use a declared property that is always set, with values of its own type."
    Overflow    "Mask the operands first, or use floats throughout."
    List        "Keep it a list: call array_values() after filtering or unsetting."
    Copy        "Do not keep a second copy of an array while changing it."
    Classes     "Nothing, for a few classes or functions. A call that meets many is not inlined: split it by case if it is hot."
    Scope       "Nothing, unless it is hot: then give each class its own copy of the method or closure."
    FirstUse    "Nothing: it happens at most once in a request."
    Destructor  "If it is hot, reuse the object, or free it outside the loop."
    Assignment  "Assign in a statement of its own, and then read the value."
    Rare        "Test for this case before the line, and handle it in a branch of its own."
    Arguments   "Pass every argument, by position."
    Callback    "Give the callback values of one type, or write the loop as a foreach."
}

/// Takes an `Advice` as a note keeps it.
pub fn text(code: u8) -> &'static str {
    TEXTS[usize::from(code)]
}
