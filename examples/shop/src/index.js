export { Cart } from "./cart.js";
export { checkout } from "./checkout.js";
export { formatCents } from "./money.js";
export { shippingCents } from "./shipping.js";
export { taxCents } from "./tax.js";
