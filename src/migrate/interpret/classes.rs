//! Finds classes, methods and fields as the JVM's linker does.

use std::collections::HashMap;
use std::rc::Rc;

use super::hadoop;
use crate::Result;
use crate::error::error;
use crate::migrate::ClassPath;
use crate::migrate::classfile::{Class, Code, Member, Name, Op};

/// The most superclasses of one class, and the most interfaces searched for a default method.
const MAX_ANCESTORS: usize = 128;

pub(super) struct Classes<'a> {
    pub path: &'a ClassPath,
    /// What looking things up has cost, in the interpreter's steps.
    pub work: usize,
    loaded: HashMap<Name, Option<Rc<Class>>>,
    fields: Vec<Field>,
    /// Indexes into `fields`, by a class that has or inherits the field, and its name.
    field_indexes: HashMap<(Name, Name), usize>,
}

pub(super) struct Field {
    /// The class that declares it.
    pub class: Name,
    pub name: Name,
    pub is_final: bool,
    /// A static field that only its class's initialiser sets.
    pub is_constant: bool,
}

/// Where a call leads.
pub(super) enum Target {
    Code {
        class: Name,
        code: Rc<Code>,
    },
    /// Into this class, which is Java's, or Hadoop's and known by name, or not in the jars.
    Outside(Name),
    Abstract,
}

pub(super) fn is_jdk(class: &str) -> bool {
    ["java.", "javax.", "jdk.", "sun.", "["]
        .iter()
        .any(|prefix| class.starts_with(prefix))
}

/// Whether the class is Java's, or one of Hadoop's that is never interpreted.
pub(super) fn is_known_by_name(class: &str) -> bool {
    is_jdk(class) || hadoop::is_known(class)
}

impl<'a> Classes<'a> {
    pub fn new(path: &'a ClassPath) -> Self {
        Self {
            path,
            work: 0,
            loaded: HashMap::new(),
            fields: Vec::new(),
            field_indexes: HashMap::new(),
        }
    }

    /// A class to interpret. Those known by name are never loaded, so that the result is the same
    /// with Hadoop's jars and without.
    pub fn get(&mut self, name: &Name) -> Result<Option<Rc<Class>>> {
        self.work += name.len() / 32;
        if let Some(class) = self.loaded.get(name) {
            return Ok(class.clone());
        }
        let class = if is_known_by_name(name) {
            None
        } else {
            self.path.load(name)?.map(Rc::new)
        };
        self.work += class.as_ref().map_or(0, |class| class.size() / 256);
        self.loaded.insert(name.clone(), class.clone());
        Ok(class)
    }

    /// A class and its superclasses, and the name of the first that is not interpreted.
    pub fn ancestry(&mut self, class: &Name) -> Result<(Vec<Rc<Class>>, Name)> {
        let (mut ancestry, mut next) = (Vec::new(), class.clone());
        while let Some(loaded) = self.get(&next)? {
            if ancestry.len() == MAX_ANCESTORS {
                return Err(error!(
                    Limit,
                    "{class} has more than {MAX_ANCESTORS} superclasses"
                ));
            }
            next = loaded.parent.clone().unwrap_or("java.lang.Object".into());
            ancestry.push(loaded);
        }
        Ok((ancestry, next))
    }

    /// The method that an object of this class runs.
    pub fn method(&mut self, class: &Name, member: &Member) -> Result<Target> {
        let signature = (member.name.clone(), member.descriptor.clone());
        let find = |class: &Class| {
            let method = class
                .methods
                .get(&signature)
                .filter(|method| method.has_code())?;
            Some(class.code(method).map(|code| Target::Code {
                class: class.name.clone(),
                code,
            }))
        };
        let (ancestry, outside) = self.ancestry(class)?;
        self.work += ancestry.len() * (1 + (member.name.len() + member.descriptor.len()) / 64);
        if let Some(target) = ancestry.iter().find_map(|class| find(class)) {
            return target;
        }
        // Another superclass might have the method, which would win over an interface's.
        if &*outside == "java.lang.Object" {
            let mut interfaces: Vec<_> =
                ancestry.iter().flat_map(|c| c.interfaces.clone()).collect();
            self.work += interfaces.len();
            for index in 0..MAX_ANCESTORS {
                let Some(name) = interfaces.get(index).cloned() else {
                    break;
                };
                let Some(interface) = self.get(&name)? else {
                    continue;
                };
                if let Some(target) = find(&interface) {
                    return target;
                }
                interfaces.extend(interface.interfaces.iter().take(MAX_ANCESTORS).cloned());
                self.work += 1 + interface.interfaces.len();
            }
        }
        match ancestry
            .iter()
            .any(|class| class.methods.contains_key(&signature))
        {
            true => Ok(Target::Abstract),
            false => Ok(Target::Outside(outside)),
        }
    }

    /// Whether the method is private to the class that the call names, and so has no overrides.
    pub fn is_private(&mut self, member: &Member) -> Result<bool> {
        let signature = (member.name.clone(), member.descriptor.clone());
        let class = self.get(&member.class)?;
        Ok(class.is_some_and(|c| {
            c.methods
                .get(&signature)
                .is_some_and(|m| m.access.is_private())
        }))
    }

    /// A number that is the same for every mention of one field.
    pub fn field(&mut self, member: &Member) -> Result<usize> {
        let key = (member.class.clone(), member.name.clone());
        self.work += (key.0.len() + key.1.len()) / 128;
        if let Some(&index) = self.field_indexes.get(&key) {
            return Ok(index);
        }
        let (ancestry, outside) = self.ancestry(&member.class)?;
        let declared = ancestry
            .iter()
            .find_map(|class| Some((class, *class.fields.get(&key.1)?)));
        self.work += declared
            .filter(|(_, access)| access.is_static())
            .map_or(0, |(class, _)| class.size() / 256);
        let field = Field {
            class: declared.map_or(outside, |(class, _)| class.name.clone()),
            name: member.name.clone(),
            is_final: declared.is_some_and(|(_, access)| access.is_final()),
            is_constant: declared.is_some_and(|(class, access)| {
                access.is_static()
                    && (access.is_final() || access.is_private() && !reassigns(class, &member.name))
            }),
        };
        let declaration = (field.class.clone(), field.name.clone());
        let index = *self.field_indexes.entry(declaration).or_insert_with(|| {
            self.fields.push(field);
            self.fields.len() - 1
        });
        self.field_indexes.insert(key, index);
        Ok(index)
    }

    pub fn field_at(&self, index: usize) -> &Field {
        &self.fields[index]
    }
}

/// Whether a method other than the class's initialiser may set this static field.
fn reassigns(class: &Class, field: &str) -> bool {
    let sets = |op: &Op| matches!(op, Op::PutStatic(member) if *member.name == *field);
    class.methods.iter().any(|((name, _), method)| {
        &**name != "<clinit>"
            && method.has_code()
            && class
                .code(method)
                .map_or(true, |code| code.instructions.iter().any(|i| sets(&i.op)))
    })
}
