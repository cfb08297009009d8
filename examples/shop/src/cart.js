export class Cart {
  #lines = new Map();

  add(product, quantity = 1) {
    if (!Number.isInteger(quantity) || quantity < 1) throw new RangeError(`Cannot add ${quantity} of ${product.sku}`);
    const before = this.#lines.get(product.sku)?.quantity ?? 0;
    this.#lines.set(product.sku, { product, quantity: before + quantity });
    return this;
  }

  remove(sku) {
    this.#lines.delete(sku);
    return this;
  }

  get subtotalCents() {
    return this.#sum((product) => product.priceCents);
  }

  get weightGrams() {
    return this.#sum((product) => product.weightGrams);
  }

  #sum(valueOf) {
    let total = 0;
    for (const { product, quantity } of this.#lines.values()) total += valueOf(product) * quantity;
    return total;
  }
}
