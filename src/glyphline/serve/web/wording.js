// Words for someone at a web page. The server's own advice is for programs and the command line.

const ADVICE = [
  [
    /^some text is illegible or in a script.*/,
    "some text is illegible, or in a script that this server cannot read. It is left out, or shown as �. " +
      "Try a sharper picture, or ask whoever runs the server for a model that reads this script",
  ],
  [/, or `glyphline finetune`$/, ""],
  [/; choose fewer with `pages`$/, "; split the file, and open its parts"],
  [/^the upload (is over the limit of .*)/, "The file $1. Split it, or save it smaller."],
  [/; ask for fewer pages$/, "; split the file, or choose another format"],
  [/, and `\w+` holds only \w+$/, "; choose another format"],
  [/; give its password in `password`$/, ""],
  [/ needs the `\w+` extra.*/, " is not installed on this server; save the file as a JPEG or PNG, and open that"],
];

export const forWeb = (message) => ADVICE.reduce((words, [from, to]) => words.replace(from, to), message);

export const sentence = (words) => words[0].toUpperCase() + words.slice(1).replace(/(?<![.…])$/, ".");
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (confidence) => `${Math.floor(100 * confidence)}% sure`;
