//! A folder that only its user can change. Whoever can write an entry can run code as that user.

use crate::ffi::account;
use std::fs::{self, DirBuilder, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{self, Path, PathBuf};

const ROOT: u32 = 0;

/// With any parents that are missing.
pub fn create(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(libc::S_IRWXU).create(path)
}

/// Makes the folder if need be, and returns its real path.
pub fn open(path: &Path) -> io::Result<PathBuf> {
    let folder = match path.canonicalize() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            check_surroundings(
                path::absolute(path)?.ancestors().filter_map(|above| above.canonicalize().ok()).take(1),
            )?;
            create(path)?;
            path.canonicalize()?
        }
        found => found?,
    };
    let status = fs::metadata(&folder)?;
    let fault = match () {
        _ if !status.is_dir() => "it is not a folder",
        _ if status.uid() != account::user() => "it belongs to another user, who can write to it",
        _ if status.mode() & (libc::S_IWGRP | libc::S_IWOTH) != 0 => "others can write to it",
        _ if folder.to_str().is_none() => "its name is not UTF-8",
        _ => {
            check_surroundings(folder.ancestors().skip(1))?;
            return account::check_full_access(&folder).map(|()| folder);
        }
    };
    Err(io::Error::other(fault))
}

fn check_surroundings(mut folders: impl Iterator<Item = impl AsRef<Path>>) -> io::Result<()> {
    folders.try_for_each(|folder| match lets_others_replace(&fs::metadata(&folder)?) {
        true => Err(io::Error::other(format!("others can write to {}, and so replace it", folder.as_ref().display()))),
        false => Ok(()),
    })
}

/// Many systems give each user a group of their own, and let it write everywhere.
fn lets_others_replace(folder: &Metadata) -> bool {
    let writers = libc::S_IWOTH | if folder.gid() == account::group() { 0 } else { libc::S_IWGRP };
    let is_sticky = folder.mode() & libc::S_ISVTX != 0;
    ![ROOT, account::user()].contains(&folder.uid()) || folder.mode() & writers != 0 && !is_sticky
}
