//! Entries made by hand and signed by OpenSSH, as a stranger's tools might make them.

use super::Ledger;

impl Ledger {
    /// An entry on the heads of the mission `m`. `tables` ends its `entry.toml`, just after `[pins]` has `mission`.
    pub fn forge(&self, records: &[(&str, &str)], tables: &str) -> String {
        let status = self.ok("status m");
        let (mission, heads) = (&status["missions"][0]["id"], &status["missions"][0]["heads"]);
        self.key(&self.signer);
        let author = self.read(&format!("keys/{}.pub", self.signer));
        let hashes = records
            .iter()
            .map(|(path, text)| format!("\"{path}\" = \"{}\"\n", blake3::hash(text.as_bytes())));
        let manifest = format!(
            "format = 1\nmission = {mission}\nparents = {heads}\nauthor = \"{}\"\ntime = 2020-01-01T00:00:00Z\n\
             message = \"By hand\"\n[files]\n{}[pins]\nmission = {mission}\n{tables}\n",
            author.trim(),
            String::from_iter(hashes)
        );
        self.sign(&manifest, records)
    }

    /// Stores any text at all as a signed `entry.toml`.
    pub fn sign(&self, manifest: &str, records: &[(&str, &str)]) -> String {
        let id = blake3::hash(manifest.as_bytes()).to_string();
        let folder = format!("content/m/2020-01/01-000000-{}", &id[..12]);
        for (path, text) in records.iter().chain(&[("entry.toml", manifest)]) {
            self.write(&format!("{folder}/{path}"), text);
        }
        let mut openssh = self.program("ssh-keygen");
        openssh.args(["-Y", "sign", "-n", "cairn-entry", "-f"]).arg(self.key(&self.signer));
        let signed = openssh
            .stdin(std::fs::File::open(self.root.join(&folder).join("entry.toml")).unwrap())
            .output()
            .unwrap();
        assert!(signed.status.success(), "{signed:?}");
        self.write(&format!("{folder}/entry.sig"), signed.stdout);
        id
    }
}
