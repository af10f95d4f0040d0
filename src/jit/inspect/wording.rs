//! Says why native code left, in a PHP programmer's words.

use super::advice::Advice;
use super::expressions::Expression;
use super::{facts, rare_value};
use crate::ffi::{ArrayKey, Callable, Class, LiveFrame, Operand, Zval, engine, sys};
use crate::jit::ir::{Departure, Reason};
use crate::jit::profile::{Port, Record, Seen, Site};
use crate::jit::types::Types;
use crate::optimizer::opcodes::Traits;

const TYPE_NAMES: [(Types, &str); 11] = [
    (Types::INT, "an int"),
    (Types::FLOAT, "a float"),
    (Types::STRING, "a string"),
    (Types::ARRAY, "an array"),
    (Types::OBJECT, "an object"),
    (Types::RESOURCE, "a resource"),
    (Types::BOOL, "a bool"),
    (Types::TRUE, "true"),
    (Types::FALSE, "false"),
    (Types::NULL, "null"),
    (Types::UNDEF, "undefined"),
];

/// Several alternatives that are longer than this are only counted.
const LONGEST_LIST: usize = 70;

fn either(choices: impl IntoIterator<Item = impl Into<String>>) -> Option<String> {
    let mut choices: Vec<String> = choices.into_iter().map(Into::into).collect();
    let last = choices.pop()?;
    Some(if choices.is_empty() { last } else { format!("{} or {last}", choices.join(", ")) })
}

fn few_or_count(names: impl Iterator<Item = String>, prefix: &str, plural: &str) -> Option<String> {
    let names: Vec<_> = names.collect();
    let is_long = names.len() > 1 && names.iter().map(String::len).sum::<usize>() > LONGEST_LIST;
    if is_long { Some(format!("{} other {plural}", names.len())) } else { Some(format!("{prefix}{}", either(names)?)) }
}

pub fn type_names(mut types: Types) -> Option<String> {
    let is_taken = |(kinds, _): &(Types, &str)| {
        let has_all = types.contains(*kinds);
        types -= if has_all { *kinds } else { Types::empty() };
        has_all
    };
    either(TYPE_NAMES.into_iter().filter(is_taken).map(|(_, name)| name))
}

pub fn function_name(function: Callable) -> String {
    match function.code() {
        Some(code) if code.display_name().contains("{closure") => {
            format!("the closure on line {}", code.lines().start())
        }
        Some(code) => format!("{}()", code.display_name()),
        None => format!("{}()", function.name().map(|name| name.to_string()).unwrap_or_default()),
    }
}

/// The frame is about to run opline `index` again, but for `Reason::Destructor`, where its operands may be gone.
pub fn exit(frame: LiveFrame, record: &Record, index: u32, departure: Departure) -> (String, Advice) {
    let scene = Scene { frame, record, index, here: Expression::at(frame.code(), index), digest: departure.profile };
    let with = |advice, words: Option<String>| words.map(|words| (words, advice));
    let changed_type = |ports: &[Port]| with(Advice::OneType, scene.changed_type(ports));
    let turned = |ports: &[Port]| with(Advice::Reference, scene.turned_reference(ports));
    let words = || match departure.reason {
        Reason::Type => changed_type(&[Port::Op1, Port::Op2, Port::Data])
            .or_else(|| turned(&[Port::Op1, Port::Op2, Port::Data]))
            .or_else(|| with(Advice::Convert, scene.odd_operand())),
        Reason::Element => with(Advice::List, scene.gap())
            .or_else(|| changed_type(&[Port::Found, Port::Data, Port::Op1, Port::Op2]))
            .or_else(|| turned(&[Port::Found]))
            .or_else(|| with(Advice::Present, scene.missing_element())),
        Reason::Property => changed_type(&[Port::Found, Port::Data]).or_else(|| {
            let property = scene.here.member()?;
            let words =
                format!("{property} is unset, readonly, hooked or magic, or does not accept this type as it is");
            Some((words, Advice::Property))
        }),
        Reason::Overflow => {
            with(Advice::Overflow, scene.here.whole().map(|sum| format!("{sum} overflowed an int and became a float")))
        }
        Reason::Value => with(Advice::OneType, scene.inexact_quotient()).or_else(|| rare_value::describe(scene.here)),
        Reason::Layout => with(Advice::List, scene.changed_layout()),
        Reason::Shared => with(Advice::Copy, scene.shared_array()),
        Reason::Class => with(Advice::Classes, scene.changed_class()),
        Reason::Target => with(Advice::Classes, scene.changed_callee())
            .or_else(|| with(Advice::Reference, scene.passed_by_reference()))
            .or_else(|| with(Advice::Classes, scene.changed_class())),
        Reason::Scope => frame.code().callable().scope().map(|class| {
            let words =
                format!("this code was recorded as part of another class, and now runs as part of {}", class.name());
            (words, Advice::Scope)
        }),
        Reason::Unresolved => {
            let name = scene.here.whole().unwrap_or_else(|| scene.here.subject(Port::Op1));
            Some((format!("{name} is looked up for the first time in this request"), Advice::FirstUse))
        }
        Reason::Destructor => with(Advice::Assignment, scene.used_assignment().filter(|_| departure.resume == 0))
            .or_else(|| {
                Some(("a value that is freed here runs a destructor or other PHP code".into(), Advice::Destructor))
            }),
        _ => None,
    };
    // No panic may cross into native code.
    let words = std::panic::catch_unwind(std::panic::AssertUnwindSafe(words)).ok().flatten();
    words.unwrap_or_else(|| (departure.reason.describe().into(), general_advice(departure.reason)))
}

fn general_advice(reason: Reason) -> Advice {
    match reason {
        Reason::Type | Reason::Element => Advice::OneType,
        Reason::Property => Advice::Property,
        Reason::Overflow => Advice::Overflow,
        Reason::Layout => Advice::List,
        Reason::Shared => Advice::Copy,
        Reason::Class | Reason::Target => Advice::Classes,
        Reason::Scope => Advice::Scope,
        Reason::Callback => Advice::Callback,
        _ => Advice::Rare,
    }
}

struct Scene<'a> {
    frame: LiveFrame<'a>,
    record: &'a Record,
    index: u32,
    here: Expression<'a>,
    /// The site's, when the code was compiled.
    digest: u16,
}

impl<'a> Scene<'a> {
    fn site(&self) -> &'static Site {
        &self.record.sites()[self.index as usize]
    }

    /// A temporary may hold something other than a value, unless the recorder has found one there.
    fn slot(&self, port: Port) -> Option<Zval<'a>> {
        let operand = self.here.operand(port)?;
        match operand {
            Operand::Unused(_) if port == Port::Op1 && self.here.has(Traits::THIS) => self.frame.this(),
            Operand::Tmp(_) | Operand::Var(_) if self.site().observed(port).is_none() => None,
            _ => Some(self.frame.operand(operand)?.through_indirect()),
        }
    }

    fn value(&self, port: Port) -> Option<Zval<'a>> {
        self.slot(port).map(Zval::through_reference)
    }

    fn type_now(&self, port: Port) -> Option<Types> {
        let type_of = |value: Zval| Types::of_code(value.through_reference().type_code());
        if self.here.op().opcode() == sys::ZEND_FE_FETCH_R && port != Port::Op1 {
            let iterator = self.value(Port::Op1)?;
            let (key, value) = iterator.live_array()?.at(iterator.extra())?;
            let key = if matches!(key, ArrayKey::Int(_)) { Types::INT } else { Types::STRING };
            return Some(if port == Port::Found { type_of(value) } else { key });
        }
        if port != Port::Found {
            return self.value(port).map(type_of);
        }
        Some(self.member()?.map_or(Types::UNDEF, type_of))
    }

    /// The element or property that the opline works on; `Some(None)` for an element that is missing.
    fn member(&self) -> Option<Option<Zval<'a>>> {
        let (container, key) = (self.value(Port::Op1)?, self.value(Port::Op2)?);
        if self.here.is_on_element() {
            let key = key.as_int().map(ArrayKey::Int).or_else(|| key.as_str().map(ArrayKey::of_string))?;
            return Some(container.live_array()?.get(key));
        }
        let object = container.live_object().filter(|_| self.here.is_on_property())?;
        let property = object.class()?.property(key.as_str()?, self.frame.code().callable().scope())?;
        object.property(property.member).map(Some)
    }

    fn change(&self, port: Port, then: String, now: String) -> String {
        format!("{} was {then} when recorded and is now {now}", self.here.subject(port))
    }

    fn changed_type(&self, ports: &[Port]) -> Option<String> {
        ports.iter().find_map(|&port| {
            let (then, now) = (facts::types_then(self.record, self.index, port, self.digest)?, self.type_now(port)?);
            // A plain assignment does not care what it overwrites.
            let is_overwritten = port == Port::Op1 && self.here.op().opcode() == sys::ZEND_ASSIGN;
            let is_news = !then.contains(now) && !is_overwritten;
            is_news.then(|| Some(self.change(port, type_names(then)?, type_names(now)?)))?
        })
    }

    fn turned_reference(&self, ports: &[Port]) -> Option<String> {
        ports.iter().find_map(|&port| {
            let value = if port == Port::Found { self.member()? } else { self.slot(port) }?;
            let (seen, is_reference) = (self.site().observed(port)?, value.type_code() == sys::IS_REFERENCE);
            let kind = |is_reference| if is_reference { "a reference" } else { "a plain value" }.to_owned();
            let was_otherwise = if is_reference { seen.direct } else { seen.by_reference };
            was_otherwise.then(|| self.change(port, kind(!is_reference), kind(is_reference)))
        })
    }

    /// For a type check that no change explains.
    fn odd_operand(&self) -> Option<String> {
        let ports = [Port::Op1, Port::Op2, Port::Data].into_iter();
        let ports = ports.filter(|&port| !matches!(self.here.operand(port), Some(Operand::Const(_))));
        let is = |port| {
            let reference = if self.slot(port)?.type_code() == sys::IS_REFERENCE { "a reference to " } else { "" };
            Some(format!("{} is {reference}{}", self.here.subject(port), type_names(self.type_now(port)?)?))
        };
        let facts: Vec<_> = ports.filter_map(is).collect();
        (!facts.is_empty()).then(|| format!("{}, which the native code here does not handle", facts.join(" and ")))
    }

    fn used_assignment(&self) -> Option<String> {
        let op = self.here.op();
        let assigns = matches!(op.opcode(), sys::ZEND_ASSIGN..=sys::ZEND_ASSIGN_STATIC_PROP);
        let target = self.here.whole().filter(|_| engine::ASSIGNS_RESULT_LAST && assigns && op.result().is_used())?;
        Some(format!("the assignment to {target} replaces an object or array, and its value is used again"))
    }

    fn gap(&self) -> Option<String> {
        let is_at_gap = self.here.op().opcode() == sys::ZEND_FE_FETCH_R && self.type_now(Port::Found)? == Types::UNDEF;
        is_at_gap.then(|| format!("{} has gaps where elements were removed", self.here.subject(Port::Op1)))
    }

    fn missing_element(&self) -> Option<String> {
        let subject = self.here.member().unwrap_or_else(|| self.here.subject(Port::Op1));
        let is_missing = self.type_now(Port::Found) == Some(Types::UNDEF);
        Some(format!("{subject} is {}", if is_missing { "undefined" } else { "missing, or of an unexpected type" }))
    }

    fn passed_by_reference(&self) -> Option<String> {
        let is_argument = self.here.has(Traits::IN_CALL) || self.here.member().is_some();
        let callee = function_name(self.frame.pending_callee().filter(|_| is_argument)?);
        Some(format!("{callee} takes an argument by reference, which the native code here does not handle"))
    }

    fn inexact_quotient(&self) -> Option<String> {
        (self.here.op().opcode() == sys::ZEND_DIV).then_some(())?;
        let is_exact = self.value(Port::Op1)?.as_int()?.checked_rem(self.value(Port::Op2)?.as_int()?)? == 0;
        let (then, now) = if is_exact { (Types::FLOAT, Types::INT) } else { (Types::INT, Types::FLOAT) };
        self.site().observed(Port::Found).filter(|seen| seen.types.contains(then))?;
        Some(self.change(Port::Found, type_names(then)?, type_names(now)?))
    }

    fn changed_layout(&self) -> Option<String> {
        let is_list = self.value(Port::Op1)?.live_array()?.is_packed();
        let name = |is_list| if is_list { "a list" } else { "an associative array" }.to_owned();
        let was_otherwise = self.site().seen().contains(if is_list { Seen::HASHED } else { Seen::PACKED });
        was_otherwise.then(|| self.change(Port::Op1, name(!is_list), name(is_list)))
    }

    fn shared_array(&self) -> Option<String> {
        let is_shared = self.value(Port::Op1)?.live_array()?.is_shared();
        is_shared.then(|| {
            format!("{} is shared with another variable, so this write copies it", self.here.subject(Port::Op1))
        })
    }

    fn changed_class(&self) -> Option<String> {
        let now = self.value(Port::Op1)?.live_object()?.class()?;
        let name = |class: Class| class.name().to_string();
        let then = self.site().classes(self.here.op()).into_iter().filter(|class| class.address() != now.address());
        Some(self.change(
            Port::Op1,
            format!("of {}", few_or_count(then.map(name), "class ", "classes")?),
            format!("of class {}", name(now)),
        ))
    }

    fn changed_callee(&self) -> Option<String> {
        let now = self.frame.pending_callee().filter(|_| self.here.has(Traits::ENDS_CALL))?;
        let identity = |function: Callable| function.code().map_or(function.address(), |code| code.opcodes_address());
        let then = self.site().callees(self.here.op()).into_iter().filter(|&then| identity(then) != identity(now));
        let call = self.here.whole().unwrap_or_else(|| "this call".into());
        Some(format!(
            "{call} called {} when recorded and now calls {}",
            few_or_count(then.map(function_name), "", "functions")?,
            function_name(now)
        ))
    }
}
