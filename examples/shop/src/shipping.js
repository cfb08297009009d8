const FREE_FROM_CENTS = 5000;

export function shippingCents({ subtotalCents, weightGrams }) {
  if (subtotalCents >= FREE_FROM_CENTS) return 0;
  const extraKilos = Math.max(0, Math.ceil(weightGrams / 1000) - 1);
  return 495 + extraKilos * 150;
}
