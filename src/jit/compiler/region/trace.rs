//! `tusk.dump=trace`: each opline that is lowered, with its profile.

use crate::jit::compiler::model::Context;
use crate::jit::profile::Port;

pub fn line(cx: &Context) -> String {
    let (op, site, indent) = (cx.op(), cx.site(), 2 * cx.activations().len());
    let operands = Port::ALL.into_iter().filter_map(|port| {
        let (observed, name) = (site.observed(port)?, format!("{port:?}").to_lowercase());
        Some(format!(" {name}={}{}", if observed.by_reference { "&" } else { "" }, observed.types))
    });
    let callees = site.callees(op).into_iter().filter_map(|callee| callee.name());
    let names = site.classes(op).into_iter().map(|class| class.name()).chain(callees);
    let profile: String = operands.chain(names.map(|name| format!(" {name}"))).collect();
    format!("{:indent$}line {} {}{profile}\n", "", op.line(), cx.info().name())
}
