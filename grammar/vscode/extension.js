// Starts `ruleslawyer lsp` for .rules files. The server does all the work.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const settings = workspace.getConfiguration("ruleslawyer");
  client = new LanguageClient(
    "ruleslawyer",
    "ruleslawyer",
    { command: settings.get("command"), args: ["lsp"] },
    {
      documentSelector: [{ scheme: "file", language: "ruleslawyer" }],
      initializationOptions: { source: settings.get("source") },
    },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
