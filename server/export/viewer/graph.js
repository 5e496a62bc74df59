/* exported Graph */

// The origin graph of a run. A reference to input op N is 2N, and one to node N is 2N + 1.
class Graph {
  constructor(run) {
    this.run = run;
    this.children = new Map();
    this.opsWithHead = new Map();
    run.nodes.forEach((node, index) => {
      for (const parent of node.parents) Graph.append(this.children, parent, 2 * index + 1);
    });
    run.ops.forEach((op, id) => {
      if (op) Graph.append(this.opsWithHead, op.head, id);
    });
  }

  static append(map, key, value) {
    if (!map.has(key)) map.set(key, []);
    map.get(key).push(value);
  }

  // The input ops that `ops` stand for, and the steps that made them so.
  origins(ops) {
    const heads = ops.map((id) => this.run.ops[id].head);
    const {refs, steps, inferred} = this.walk(heads, (ref, node) => (node ? node.parents : []));
    return {ops: refs.filter((ref) => ref % 2 === 0).map((ref) => ref / 2), steps, inferred};
  }

  // The output ops that stand for the input ops `ops`, and the steps that led there or erased them.
  descendants(ops) {
    const {refs, steps, inferred} = this.walk(ops.map((id) => 2 * id), (ref) => this.children.get(ref) || []);
    const successors = refs.flatMap((ref) => this.opsWithHead.get(ref) || []);
    const shown = successors.filter((id) => this.run.ops[id].output);
    for (const id of shown.length ? ops : [...ops, ...successors]) steps.add(this.run.ops[id].erasedBy);
    const isLostInPass = !shown.length && [...steps].some((step) => step && this.run.steps[step - 1].kind === 'pass');
    return {ops: shown, steps, inferred: inferred || isLostInPass};
  }

  walk(start, next) {
    const reached = new Set(start);
    const steps = new Set();
    let inferred = false;
    for (const ref of reached) {
      const node = ref % 2 === 1 ? this.run.nodes[(ref - 1) / 2] : null;
      if (node) steps.add(node.step);
      inferred = inferred || Boolean(node && node.inferred);
      for (const other of next(ref, node)) reached.add(other);
    }
    return {refs: [...reached], steps, inferred};
  }
}
