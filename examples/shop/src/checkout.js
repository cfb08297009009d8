import { formatCents } from "./money.js";
import { shippingCents } from "./shipping.js";
import { taxCents } from "./tax.js";

export function checkout(cart, country) {
  const netCents = cart.subtotalCents + shippingCents(cart);
  const totalCents = netCents + taxCents(netCents, country);
  return { totalCents, receipt: `Total: ${formatCents(totalCents)}` };
}
