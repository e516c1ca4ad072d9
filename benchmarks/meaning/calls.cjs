// Prints each call of a function from a package, as the TypeScript compiler binds its name, and each call of a
// name that it finds no declaration for.
// Takes the compiler's folder as its argument, and a JSON list of files on standard input.
const fs = require("node:fs");
const ts = require(process.argv[2]);

const paths = JSON.parse(fs.readFileSync(0, "utf8"));
const program = ts.createProgram(paths, { noResolve: true, noLib: true, types: [], jsx: ts.JsxEmit.Preserve });
const checker = program.getTypeChecker();

function unwrapped(node) {
  while (ts.isParenthesizedExpression(node) || ts.isNonNullExpression(node) || ts.isAsExpression(node)) {
    node = node.expression;
  }
  return node;
}

function loadedModule(node) {
  node = node && unwrapped(ts.isAwaitExpression(node) ? node.expression : node);
  const isLoad = node && ts.isCallExpression(node) && ["require", "import"].includes(node.expression.getText());
  return isLoad && ts.isStringLiteralLike(node.arguments[0]) ? node.arguments[0].text : undefined;
}

// The module that a declaration takes its name from, and the member of it, if any.
function origin(declaration) {
  const statement = ts.findAncestor(declaration, ts.isImportDeclaration);
  const member = (declaration.propertyName ?? declaration.name)?.text;
  if (statement) {
    return { module: statement.moduleSpecifier.text, member: ts.isImportSpecifier(declaration) ? member : undefined };
  }
  if (ts.isImportEqualsDeclaration(declaration)) {
    return { module: declaration.moduleReference.expression?.text };
  }
  if (ts.isBindingElement(declaration)) {
    return { module: loadedModule(declaration.parent.parent.initializer), member };
  }
  return { module: ts.isVariableDeclaration(declaration) ? loadedModule(declaration.initializer) : undefined };
}

function report(path, call) {
  const names = [];
  let head = unwrapped(call.expression);
  for (; ts.isPropertyAccessExpression(head); head = unwrapped(head.expression)) {
    names.unshift(head.name.text);
  }
  const declaration = ts.isIdentifier(head) && checker.getSymbolAtLocation(head)?.declarations?.[0];
  const line = call.getSourceFile().getLineAndCharacterOfPosition(call.getStart()).line + 1;
  const spelling = [head.text, ...names].join(".");
  if (ts.isIdentifier(head) && !declaration) {
    console.log(JSON.stringify([path, line, "", "", spelling, ""]));
  }
  const { module, member } = declaration ? origin(declaration) : {};
  if (!module || /^(\.|[@~#]\/)/.test(module)) {
    return;
  }
  const isMember = member && member !== "default";
  const alias = member === head.text ? member : `${member} as ${head.text}`;
  // `fs/promises` is the member `promises` of `fs`.
  const name = module.replace(/^node:/, "").replace(/\/promises$/, ".promises");
  const full = [name, ...(isMember ? [member] : []), ...names].join(".");
  const statement = `import ${isMember ? `{ ${alias} }` : head.text} from '${module}'`;
  console.log(JSON.stringify([path, line, name, full, spelling, statement]));
}

for (const path of paths) {
  const visit = (node) => {
    if (ts.isCallExpression(node)) {
      report(path, node);
    }
    ts.forEachChild(node, visit);
  };
  visit(program.getSourceFile(path));
}
