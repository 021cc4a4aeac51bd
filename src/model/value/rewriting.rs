//! Takes values apart and changes their pieces, keeping their choices.

use super::{Kind, Piece, PieceKind, Value};
use crate::model::logic::Guard;

impl Value {
    /// The value with `change` applied to each piece of each alternative.
    pub fn map_pieces(&self, change: &mut dyn FnMut(&Piece) -> Self) -> Self {
        match self.kind() {
            None => Self::default(),
            Some(Kind::Piece(piece)) => change(piece),
            Some(Kind::Sequence(parts)) => Self::join(parts.iter().map(|p| p.map_pieces(change))),
            Some(Kind::Choice {
                guard,
                then,
                otherwise,
            }) => Self::choice(guard, then.map_pieces(change), otherwise.map_pieces(change)),
        }
    }

    /// Splits a CMake list at the semicolons that every build has. A choice stays in one item,
    /// however many elements it holds.
    pub fn for_each_item(&self, guard: &Guard, visit: &mut dyn FnMut(Self)) {
        if self.as_piece().is_some_and(|piece| !piece.is_list()) {
            return visit(self.clone());
        }
        let mut open = Vec::new();
        self.split_items(guard, &mut open, visit);
        finish_item(&mut open, visit);
    }

    fn split_items(&self, guard: &Guard, open: &mut Vec<Self>, visit: &mut dyn FnMut(Self)) {
        let value = self.under(guard);
        match value.kind() {
            None => {}
            Some(Kind::Piece(piece)) if piece.is_list() => {
                let mut start = 0;
                for text in piece.text.split(';') {
                    if start > 0 {
                        finish_item(open, visit);
                    }
                    open.push(piece.part(start..start + text.len()).into());
                    start += text.len() + 1;
                }
            }
            Some(Kind::Sequence(parts)) => {
                for part in parts {
                    part.split_items(guard, open, visit);
                }
            }
            Some(_) => {
                let first = value.find_piece(&mut |_| true);
                if first.is_some_and(|piece| piece.is_list() && piece.text.starts_with(';')) {
                    finish_item(open, visit);
                }
                open.push(value.clone());
            }
        }
    }
}

impl Piece {
    fn is_list(&self) -> bool {
        self.kind != PieceKind::Unknown && self.text.bytes().any(|byte| byte == b';')
    }
}

fn finish_item(open: &mut Vec<Value>, visit: &mut dyn FnMut(Value)) {
    let item = Value::join(open.drain(..));
    if !item.is_empty() {
        visit(item);
    }
}
