//! The text of `tusk.dump=ir`.

use super::cond::Cond;
use super::graph::Graph;
use super::op::{Access, Op, Test};
use super::order::Order;
use super::value::Value;
use std::fmt::{self, Display, Formatter};

impl Display for Cond {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}{:?}", if self.holds { "" } else { "!" }, self.relation)
    }
}

impl Display for Access {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{:?}{:+}", self.width, self.offset)
    }
}

impl Display for Test {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}", self.cond)?;
        self.memory.map_or(Ok(()), |access| write!(out, " {access}"))
    }
}

impl Display for Op {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Load(access) => write!(out, "Load({access})"),
            Self::Store(access) => write!(out, "Store({access})"),
            Self::Test(test) => write!(out, "Test({test})"),
            Self::Guard(test) => write!(out, "Guard({test})"),
            Self::Branch(test) => write!(out, "Branch({test})"),
            Self::Select(cond) => write!(out, "Select({cond})"),
            _ => write!(out, "{self:?}"),
        }
    }
}

impl Graph {
    fn list(&self, values: impl Iterator<Item = Value>) -> String {
        let name = |value: Value| match self.op(value) {
            Op::Const(number) if i32::try_from(number).is_ok() => number.to_string(),
            Op::Const(number) => format!("{number:#x}"),
            Op::FloatConst(bits) => format!("{:?}", f64::from_bits(bits)),
            Op::Frame => "frame".into(),
            _ => self.symbol(value).map_or_else(|| value.to_string(), |symbol| format!("<{symbol}>")),
        };
        values.map(name).collect::<Vec<_>>().join(", ")
    }

    pub fn line(&self, value: Value) -> String {
        let inst = &self.insts[value];
        let result = inst.op.bank().map(|_| format!("{value} = ")).unwrap_or_default();
        let exit = inst.snapshot.map(|id| {
            let held = self.inputs(value).skip(inst.args.len()).filter(|&input| !self.op(input).is_blockless());
            format!(" [{:?}: {}]", self.snapshots[id].departure.reason, self.list(held)).replace(": ]", "]")
        });
        let line = format!("{result}{} {}", inst.op, self.list(inst.args.iter().copied()));
        line.trim_end().to_owned() + &exit.unwrap_or_default()
    }
}

impl Display for Graph {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for block in Order::of(self).blocks {
            let data = &self.blocks[block];
            write!(
                out,
                "{block}({}){}:",
                self.list(data.params.iter().copied()),
                if data.cold { " cold" } else { "" }
            )?;
            for &value in &data.insts {
                write!(out, "\n  {}", self.line(value))?;
            }
            for (index, successor) in data.successors.iter().enumerate() {
                write!(out, "{} {successor}", if index == 0 { " ->" } else { "," })?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
