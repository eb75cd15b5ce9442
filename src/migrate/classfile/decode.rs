//! From the JVM's two hundred opcodes to the few of [`Op`].

use std::collections::HashMap;

use super::code::Handler;
use super::{Arithmetic, Code, Comparison, Constant, Cursor, Dispatch, Name, Op, Operands, Pool};
use crate::Result;
use crate::error::error;

/// The JVM's own limit.
const MAX_CODE_BYTES: usize = 65535;
/// The most `catch` and `finally` ranges in one method.
const MAX_HANDLERS: u16 = 512;

/// Decodes a `Code` attribute.
pub(super) fn method(mut input: Cursor, pool: &Pool) -> Result<Code> {
    let _max_stack_and_locals = input.u32()?;
    let length = input.u32()? as usize;
    if length > MAX_CODE_BYTES {
        return Err(error!(
            Damaged,
            "a method is longer than {MAX_CODE_BYTES} bytes"
        ));
    }
    let code = Cursor(input.take(length)?);

    let count = input.u16()?;
    if count > MAX_HANDLERS {
        return Err(error!(
            Limit,
            "a method has more than {MAX_HANDLERS} catch blocks"
        ));
    }
    let mut handlers = Vec::new();
    for _ in 0..count {
        handlers.push(Handler {
            covers: input.u16()?.into()..input.u16()?.into(),
            target: input.u16()?.into(),
            class: pool.optional_class(input.u16()?)?,
        });
    }

    let mut variables = HashMap::new();
    if let Some(table) = input.find_attribute(pool, "LocalVariableTable")? {
        let mut table = Cursor(table);
        for _ in 0..table.u16()? {
            let (start, _length) = (table.u16()?, table.u16()?);
            let (name, _descriptor) = (pool.name(table.u16()?)?, table.u16()?);
            variables.insert((start.into(), table.u16()?.into()), name);
        }
    }

    let mut decoder = Decoder {
        code,
        length,
        pool,
        variables,
    };
    let mut ops = Vec::new();
    while !decoder.code.0.is_empty() {
        ops.push((decoder.offset(), decoder.instruction()?));
    }
    Code::new(ops, &handlers)
}

struct Decoder<'a> {
    code: Cursor<'a>,
    length: usize,
    pool: &'a Pool,
    /// Local variables' names, by the offset where each comes into scope and its number.
    variables: HashMap<(usize, usize), Name>,
}

impl Decoder<'_> {
    fn offset(&self) -> usize {
        self.length - self.code.0.len()
    }

    fn instruction(&mut self) -> Result<Op> {
        use Arithmetic::*;
        let start = self.offset();
        let mut opcode = self.code.u8()?;
        let wide = opcode == 0xc4;
        if wide {
            opcode = self.code.u8()?;
        }
        // Families of opcodes go int, long, float, double, reference, and then the small ints.
        let slots = |kind: u8| if matches!(kind, 1 | 3) { 2 } else { 1 };
        let int = |value: i32| Op::Push(Constant::Int(value));
        let opaque = |pop, push| Op::Opaque { pop, push };
        let integer = |operator| Op::Arithmetic {
            operator,
            slots: slots(opcode % 2),
        };
        Ok(match opcode {
            0x00 => Op::Pop(0),
            0x01 => Op::Push(Constant::Null),
            0x02..=0x08 => int(i32::from(opcode) - 3),
            0x09..=0x0a => Op::Push(Constant::Long(i64::from(opcode) - 9)),
            0x0b..=0x0d => opaque(0, 1),
            0x0e..=0x0f => opaque(0, 2),
            0x10 => int(self.signed(false)?),
            0x11 => int(self.signed(true)?),
            0x12..=0x14 => {
                let index = self.unsigned(opcode != 0x12)?;
                let unknown = opaque(0, if opcode == 0x14 { 2 } else { 1 });
                self.pool.constant(index)?.map_or(unknown, Op::Push)
            }
            0x15..=0x19 => Op::Load {
                local: self.unsigned(wide)?.into(),
                slots: slots(opcode - 0x15),
            },
            0x1a..=0x2d => {
                let n = opcode - 0x1a;
                Op::Load {
                    local: (n % 4).into(),
                    slots: slots(n / 4),
                }
            }
            0x2e..=0x35 => Op::ArrayLoad {
                slots: slots(opcode - 0x2e),
            },
            0x36..=0x3a => {
                let local = self.unsigned(wide)?;
                self.store(local.into(), slots(opcode - 0x36))
            }
            0x3b..=0x4e => self.store(((opcode - 0x3b) % 4).into(), slots((opcode - 0x3b) / 4)),
            0x4f..=0x56 => Op::ArrayStore {
                slots: slots(opcode - 0x4f),
            },
            0x57 | 0xc2 | 0xc3 => Op::Pop(1),
            0x58 => Op::Pop(2),
            0x59..=0x5e => {
                let n = usize::from(opcode - 0x59);
                Op::Duplicate {
                    slots: n / 3 + 1,
                    under: n % 3,
                }
            }
            0x5f => Op::Swap,
            0x60..=0x73 if opcode % 4 < 2 => {
                let operators = [Add, Subtract, Multiply, Divide, Remainder];
                integer(operators[usize::from(opcode - 0x60) / 4])
            }
            0x60..=0x73 => opaque(2 * slots(opcode % 4), slots(opcode % 4)),
            0x74..=0x77 => opaque(slots(opcode % 4), slots(opcode % 4)),
            0x78..=0x83 => {
                let operators = [ShiftLeft, ShiftRight, ShiftRightUnsigned, And, Or, Xor];
                integer(operators[usize::from(opcode - 0x78) / 2])
            }
            0x84 => Op::Increment {
                local: self.unsigned(wide)?.into(),
                by: self.signed(wide)?.into(),
            },
            0x85 => Op::IntToLong,
            0x88 => Op::LongToInt,
            0x86 | 0x8b => opaque(1, 1),
            0x87 | 0x8c | 0x8d => opaque(1, 2),
            0x89 | 0x8e | 0x90 | 0x95 | 0x96 => opaque(2, 1),
            0x8a | 0x8f => opaque(2, 2),
            0x91 => Op::Narrow(|value| (value as i8).into()),
            0x92 => Op::Narrow(|value| (value as u16).into()),
            0x93 => Op::Narrow(|value| (value as i16).into()),
            0x94 => match self.code.0.first() {
                Some(&test @ 0x99..=0x9e) => {
                    self.code.u8()?;
                    self.test(start + 1, test - 0x99, Operands::Longs)?
                }
                _ => Op::Arithmetic {
                    operator: Compare,
                    slots: 2,
                },
            },
            0x97 | 0x98 => opaque(4, 1),
            0x99..=0x9e => self.test(start, opcode - 0x99, Operands::IntWithZero)?,
            0x9f..=0xa4 => self.test(start, opcode - 0x9f, Operands::Ints)?,
            0xa5..=0xa6 => self.test(start, opcode - 0xa5, Operands::References)?,
            0xc6..=0xc7 => self.test(start, opcode - 0xc6, Operands::ReferenceWithNull)?,
            0xa7 => Op::Goto(target(start, self.signed(true)?)),
            0xc8 => Op::Goto(target(start, self.code.i32()?)),
            0xa8 => self.code.u16().map(|_| Op::Subroutine)?,
            0xc9 => self.code.u32().map(|_| Op::Subroutine)?,
            0xa9 => self.unsigned(wide).map(|_| Op::Subroutine)?,
            0xaa | 0xab => self.switch(start, opcode == 0xaa)?,
            0xac..=0xb0 => Op::Return {
                slots: slots(opcode - 0xac),
            },
            0xb1 => Op::Return { slots: 0 },
            0xb2..=0xba => {
                let member = self.pool.member(self.code.u16()?)?;
                self.code.take(if opcode >= 0xb9 { 2 } else { 0 })?;
                match opcode {
                    0xb2 => Op::GetStatic(member),
                    0xb3 => Op::PutStatic(member),
                    0xb4 => Op::GetField(member),
                    0xb5 => Op::PutField(member),
                    0xb7 => Op::Invoke(Dispatch::Special, member),
                    0xb8 => Op::Invoke(Dispatch::Static, member),
                    0xba if member.name.starts_with("makeConcat") => {
                        opaque(member.parameter_slots(), 1)
                    }
                    0xba if member.value_slots() == 1 => Op::Lambda(member.parameter_slots()),
                    0xba => opaque(member.parameter_slots(), member.value_slots()),
                    _ => Op::Invoke(Dispatch::Virtual, member),
                }
            }
            0xbb => Op::New(self.pool.class(self.code.u16()?)?),
            0xbc => Op::NewArray {
                dimensions: 1,
                of_ints: self.code.u8()? == 10,
            },
            0xbd | 0xc5 => {
                let _element = self.code.u16()?;
                let dimensions = if opcode == 0xc5 { self.code.u8()? } else { 1 };
                Op::NewArray {
                    dimensions: dimensions.into(),
                    of_ints: false,
                }
            }
            0xbe => Op::ArrayLength,
            0xbf => Op::Throw,
            0xc0 => self.code.u16().map(|_checkcast| Op::Pop(0))?,
            0xc1 => self.code.u16().map(|_instanceof| opaque(1, 1))?,
            _ => return Err(error!(Damaged, "unknown opcode {opcode:#04x}")),
        })
    }

    fn unsigned(&mut self, wide: bool) -> Result<u16> {
        if wide {
            self.code.u16()
        } else {
            self.code.u8().map(u16::from)
        }
    }

    fn signed(&mut self, wide: bool) -> Result<i32> {
        let bits = self.unsigned(wide)?;
        Ok(if wide {
            (bits as i16).into()
        } else {
            (bits as i8).into()
        })
    }

    fn store(&self, local: usize, slots: usize) -> Op {
        let name = self.variables.get(&(self.offset(), local)).cloned();
        Op::Store { local, slots, name }
    }

    fn test(&mut self, start: usize, kind: u8, operands: Operands) -> Result<Op> {
        use Comparison::*;
        let comparison = [Equal, NotEqual, Less, AtLeast, Greater, AtMost][usize::from(kind)];
        Ok(Op::If {
            comparison,
            operands,
            target: target(start, self.signed(true)?),
        })
    }

    fn switch(&mut self, start: usize, dense: bool) -> Result<Op> {
        self.code
            .take(self.offset().next_multiple_of(4) - self.offset())?;
        let default = target(start, self.code.i32()?);
        let mut cases = Vec::new();
        if dense {
            for value in self.code.i32()?..=self.code.i32()? {
                cases.push((value, target(start, self.code.i32()?)));
            }
        } else {
            for _ in 0..self.code.i32()? {
                cases.push((self.code.i32()?, target(start, self.code.i32()?)));
            }
        }
        Ok(Op::Switch {
            cases: cases.into(),
            default,
        })
    }
}

/// A jump out of the method gives an offset that no instruction has.
fn target(start: usize, distance: i32) -> usize {
    start.wrapping_add_signed(distance as isize)
}
