//! OpenSSH Ed25519 keys, and the signature of an entry.

use std::cell::RefCell;
use std::fmt;
use std::str::FromStr;

use borsh::{BorshDeserialize, BorshSerialize};
use ed25519_dalek::{Signature, VerifyingKey};
use foldhash::HashMap;
use serde::{Serialize, Serializer};
use ssh_key::private::Ed25519Keypair;
use ssh_key::public::{Ed25519PublicKey, KeyData};
use ssh_key::{HashAlg, LineEnding, SshSig};

/// Keeps a signature made for anything else, such as a git commit, from passing as an entry's.
pub const NAMESPACE: &str = "cairn-entry";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, BorshSerialize, BorshDeserialize)]
pub struct PublicKey([u8; 32]);

impl PublicKey {
    /// As `ssh-keygen -l` prints it.
    pub fn fingerprint(&self) -> String {
        self.data().fingerprint(HashAlg::Sha256).to_string()
    }

    /// Whether `armoured` is this key's signature of `message`, byte for byte as `ssh-keygen` writes it.
    pub fn has_signed(&self, message: &[u8], armoured: &[u8]) -> bool {
        let check = || {
            let signature = SshSig::from_pem(armoured).ok()?.signature().clone();
            let point = Signature::from_slice(signature.as_bytes()).ok()?;
            // Writing it again pins the key, namespace, hash and armour, so that no byte can vary unnoticed.
            let expected = SshSig::new(self.data(), NAMESPACE, HashAlg::Sha512, signature).ok()?;
            let is_exact = expected.algorithm() == ssh_key::Algorithm::Ed25519
                && expected.to_pem(LineEnding::LF).ok()?.as_bytes() == armoured;
            let signed =
                SshSig::signed_data(NAMESPACE, HashAlg::Sha512, message).ok().filter(|_| is_exact)?;
            self.on_the_curve()?.verify_strict(&signed, &point).ok()
        };
        check().is_some()
    }

    /// Finding the point is a fifth of checking a signature, and few keys sign many entries, so each thread keeps some.
    fn on_the_curve(&self) -> Option<VerifyingKey> {
        const MOST_KEPT: usize = 256;
        thread_local! {
            static POINTS: RefCell<HashMap<PublicKey, Option<VerifyingKey>>> = RefCell::default();
        }
        POINTS.with_borrow_mut(|points| {
            if points.len() > MOST_KEPT {
                points.clear();
            }
            *points.entry(*self).or_insert_with(|| VerifyingKey::from_bytes(&self.0).ok())
        })
    }

    fn data(&self) -> KeyData {
        KeyData::Ed25519(Ed25519PublicKey(self.0))
    }

    fn from_data(data: &KeyData) -> Result<Self, String> {
        let key = data.ed25519().map(|key| Self(key.0));
        key.ok_or_else(|| {
            format!("it is a key of type {}, and cairn takes only ssh-ed25519", data.algorithm())
        })
    }
}

/// Reads a line of a `.pub` file; its comment is dropped.
impl FromStr for PublicKey {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        let key = ssh_key::PublicKey::from_openssh(line.trim_start_matches('\u{feff}').trim());
        Self::from_data(key.map_err(|_| "it is not an OpenSSH public key (ssh-ed25519 AAAA...)")?.key_data())
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&ssh_key::PublicKey::from(self.data()).to_openssh().map_err(|_| fmt::Error)?)
    }
}

impl Serialize for PublicKey {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// An OpenSSH private key, perhaps locked by a passphrase.
pub struct SecretKey {
    key: ssh_key::PrivateKey,
    public: PublicKey,
}

impl SecretKey {
    pub fn from_seed(seed: &[u8; 32], comment: &str) -> Result<Self, String> {
        let key = ssh_key::PrivateKey::new(Ed25519Keypair::from_seed(seed).into(), comment);
        Self::new(key.map_err(|cause| cause.to_string())?)
    }

    pub fn from_openssh(text: &str) -> Result<Self, String> {
        let key = ssh_key::PrivateKey::from_openssh(text.trim_start_matches('\u{feff}').trim());
        Self::new(key.map_err(|_| "it is not an OpenSSH Ed25519 private key")?)
    }

    fn new(key: ssh_key::PrivateKey) -> Result<Self, String> {
        Ok(Self { public: PublicKey::from_data(key.public_key().key_data())?, key })
    }

    pub fn to_openssh(&self) -> Result<impl AsRef<[u8]>, ssh_key::Error> {
        self.key.to_openssh(LineEnding::LF)
    }

    pub fn public(&self) -> PublicKey {
        self.public
    }

    pub fn is_locked(&self) -> bool {
        self.key.is_encrypted()
    }

    pub fn sign(&self, message: &[u8]) -> Result<String, ssh_key::Error> {
        self.key.sign(NAMESPACE, HashAlg::Sha512, message)?.to_pem(LineEnding::LF)
    }
}
