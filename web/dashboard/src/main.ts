import { App } from "./app.ts";
import { startLab } from "./lab/lab.ts";
import { onFileChosen } from "./ui/file-input.ts";
import { startTabs } from "./ui/tabs.ts";

startTabs();
startLab();
const app = new App();
onFileChosen((file) => app.choose({ source: { file, csv: {} } }));
app.choose({});
